import { PassThrough, pipeline, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { LostReply, OrgRefusal } from '../model/errors.js';
import { readXml } from './xml.js';

/** `orgTime` is the second in which it came, by the org's clock, if it is dated. */
export type Reply = { headers: Dispatcher.ResponseData['headers']; body: Readable; orgTime?: number };

/** Turns a reply into a value. It runs again on a fresh reply when it throws `LostReply` or the body breaks off. */
export type ReplyReader<T> = (reply: Reply) => Promise<T>;

export const asText: ReplyReader<string> = async ({ body }) => text(body);

/** Not `buffer` of node:stream/consumers, which leaves two more copies for the collector. */
export const asBytes: ReplyReader<Buffer> = async ({ body }) => Buffer.concat((await body.toArray()) as Buffer[]);

export const asJson = async <T>(reply: Reply): Promise<T> => parseJson(await asText(reply));

export function parseJson<T>(body: string, reviver?: Parameters<typeof JSON.parse>[1]): T {
  try {
    return JSON.parse(body, reviver) as T;
  } catch {
    throw new LostReply('the reply is not JSON');
  }
}

/** A request that the server has no place for, which it may say in any form. */
const UNSERVED_STATUSES = [400, 404, 405, 410, 414, 431, 501];
/** Only the API is believed about a job, since rows would be given up on the word of a proxy. */
const NAMES_A_JOB = /\/(job|jobs\/\w+)\/\w/;

/** What the old host of a renamed org answers. A 302 is more likely a maintenance page or a captive portal, which passes. */
const MOVED_STATUSES = [301, 307, 308];

/** An HTTP 500. It may pass, or come every time for one query. */
export class InternalError extends LostReply {}

/** The request was not acted on, and is wanted at `location`. */
export class Redirect extends Error {
  public constructor(public readonly location: string) {
    super(location);
  }
}

/** Gives a successful reply, and throws `OrgRefusal`, `Redirect` or `LostReply` for any other. */
export async function acceptReply(
  { statusCode, headers, body }: Dispatcher.ResponseData,
  { path, isFile }: { path: string; isFile?: boolean },
): Promise<Reply> {
  const reply = {
    headers,
    body: headers['content-encoding'] === 'gzip' ? gunzipped(body) : body,
  };
  // Maintenance pages and captive portals answer 200 too.
  const isWebPage = String(headers['content-type']).includes('text/html');
  if (statusCode < 300 && (isFile || !isWebPage || statusCode === 201 || statusCode === 204)) return reply;
  const content = await asText(reply);
  if (MOVED_STATUSES.includes(statusCode) && headers.location) throw new Redirect(String(headers.location));
  const fault = faultIn(content);
  // SOAP answers every refusal with a 500.
  const refused = fault !== undefined || (statusCode >= 400 && statusCode < 500 && statusCode !== 429);
  const error = fault ?? errorIn(content);
  const code = error?.errorCode ?? error?.exceptionCode ?? (statusCode === 401 ? 'INVALID_SESSION_ID' : undefined);
  const reason = error?.message ?? error?.exceptionMessage ?? '';
  if (refused && code && (statusCode === 401 || !PASSING.test(code))) throw new OrgRefusal(statusCode, code, reason);
  // The org's own words may hold the ErrorId that its support asks for.
  const detail = code
    ? `, ${code}: ${reason}`
    : headers.location
      ? `, to ${URL.parse(String(headers.location))?.origin ?? 'another page'}`
      : '';
  const what = `HTTP ${statusCode}${detail || (isWebPage ? ', a web page' : '')}`;
  const isUnserved = !code && UNSERVED_STATUSES.includes(statusCode) && !NAMES_A_JOB.test(path);
  if (statusCode === 500) throw new InternalError(what);
  throw isUnserved ? new OrgRefusal(statusCode, 'NOT_SERVED', what) : new LostReply(what);
}

/** Servers label an empty body as gzip too, which zlib takes for one that was cut short. */
function gunzipped(body: Readable): Readable {
  const [gunzip, plain] = [createGunzip(), new PassThrough()];
  pipeline(body, gunzip, () => {})
    .on('error', (error) => (body.readableEnded && gunzip.bytesWritten === 0 ? plain.end() : plain.destroy(error)))
    .pipe(plain);
  return plain.on('close', () => gunzip.destroy());
}

type ErrorBody = { errorCode?: string; message?: string; exceptionCode?: string; exceptionMessage?: string };
const PASSING = /^(InternalServerError|Timeout|SERVER_UNAVAILABLE)$/;

function errorIn(content: string): ErrorBody | undefined {
  try {
    return content.trimStart().startsWith('<')
      ? readXml<ErrorBody>(content, 'error')
      : [JSON.parse(content) as ErrorBody | ErrorBody[]].flat()[0];
  } catch {
    return undefined;
  }
}

/** An error that the org itself cannot name may have come after the call took effect, so it is no refusal. */
function faultIn(content: string): ErrorBody | undefined {
  type Envelope = { Body?: { Fault?: { faultcode?: string; faultstring?: string } } };
  try {
    const { faultcode = '', faultstring } = readXml<Envelope>(content, 'Envelope').Body?.Fault ?? {};
    const errorCode = faultcode.replace(/^.*:/, '');
    return /^(|Server|UNKNOWN_EXCEPTION)$/.test(errorCode) ? undefined : { errorCode, message: faultstring };
  } catch {
    return undefined;
  }
}
