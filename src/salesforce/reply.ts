import { pipeline, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { LostReply, OrgRefusal } from './errors.js';
import { readXml } from './xml.js';

export type Reply = { headers: Dispatcher.ResponseData['headers']; body: Readable };

/** Turns a reply into a value. It runs again on a fresh reply when it throws `LostReply` or the body breaks off. */
export type ReplyReader<T> = (reply: Reply) => Promise<T>;

export const asText: ReplyReader<string> = async ({ body }) => text(body);

export const asJson = async <T>(reply: Reply): Promise<T> => {
  const body = await asText(reply);
  try {
    return JSON.parse(body) as T;
  } catch {
    throw new LostReply('the reply is not JSON');
  }
};

/** Gives a successful reply, and throws `OrgRefusal` or `LostReply` for any other. */
export async function acceptReply({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<Reply> {
  const reply = {
    headers,
    body: headers['content-encoding'] === 'gzip' ? pipeline(body, createGunzip(), () => {}) : body,
  };
  // Maintenance pages and captive portals answer 200 too.
  const isWebPage = String(headers['content-type']).includes('text/html');
  if (statusCode < 300 && !isWebPage) return reply;
  const content = await asText(reply);
  const refused = statusCode >= 400 && statusCode < 500 && statusCode !== 429;
  throw (
    (refused && refusalIn(statusCode, content)) || new LostReply(`HTTP ${statusCode}${isWebPage ? ', a web page' : ''}`)
  );
}

type ErrorBody = { errorCode?: string; message?: string; exceptionCode?: string; exceptionMessage?: string };
const PASSING = /^(InternalServerError|Timeout|SERVER_UNAVAILABLE)$/;

function refusalIn(status: number, content: string): OrgRefusal | undefined {
  const error = errorIn(content);
  const code = error?.errorCode ?? error?.exceptionCode ?? (status === 401 ? 'INVALID_SESSION_ID' : undefined);
  if (!code || PASSING.test(code)) return undefined;
  return new OrgRefusal(status, code, error?.message ?? error?.exceptionMessage ?? '');
}

function errorIn(content: string): ErrorBody | undefined {
  try {
    return content.trimStart().startsWith('<')
      ? readXml<ErrorBody>(content, 'error')
      : [JSON.parse(content) as ErrorBody | ErrorBody[]].flat()[0];
  } catch {
    return undefined;
  }
}
