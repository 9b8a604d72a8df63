import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { LostReply } from '../../model/errors.js';
import type { OrgClient } from '../../salesforce/client.js';
import { asJson, type Reply } from '../../salesforce/reply.js';
import type { Upload } from '../transport.js';

/** The file is not as it was, so its request was broken off. */
export class FileChanged extends Error {}

/** Throws `FileChanged` where the file cannot be read. */
async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(path);
  } catch {
    throw new FileChanged();
  }
}

export async function digestOf(chunks: AsyncIterable<Buffer>): Promise<{ md5: string; bytes: number }> {
  const md5 = createHash('md5');
  let bytes = 0;
  for await (const chunk of chunks) {
    md5.update(chunk);
    bytes += chunk.length;
  }
  return { md5: md5.digest('hex'), bytes };
}

export const checksumOfFile = async (path: string): Promise<string> => (await digestOf(chunksOf(path))).md5;

/**
 * Makes a record with its file, in one multipart request that is never repeated. The org cannot act on a request that
 * lacks its end, and `onLastBytes` is called before that is sent.
 */
export async function upload(
  client: OrgClient,
  object: string,
  { fields, file, checksum }: Upload & { checksum: string },
  onLastBytes: () => void,
): Promise<string> {
  const boundary = randomUUID();
  const part = (name: string, type: string): string =>
    `--${boundary}\r\nContent-Disposition: form-data; ${name}\r\nContent-Type: ${type}\r\n\r\n`;
  const head = Buffer.from(
    `${part('name="entity_content"', 'application/json')}${JSON.stringify(fields)}\r\n` +
      part(`name="${file.field}"; filename="file"`, 'application/octet-stream'),
  );
  const end = Buffer.from(`\r\n--${boundary}--\r\n`);

  async function* parts(): AsyncGenerator<Buffer> {
    yield head;
    const md5 = createHash('md5');
    let bytes = 0;
    for await (const chunk of chunksOf(file.path)) {
      if ((bytes += chunk.length) > file.bytes) throw new FileChanged();
      md5.update(chunk);
      yield chunk;
    }
    if (bytes < file.bytes || md5.digest('hex') !== checksum) throw new FileChanged();
    onLastBytes();
    yield end;
  }

  const length = head.length + file.bytes + end.length;
  const headers = {
    accept: 'application/json',
    'content-type': `multipart/form-data; boundary=${boundary}`,
    'content-length': String(length),
  };
  const body = { length, open: () => Readable.from(parts(), { objectMode: false }) };
  const path = client.rest(`sobjects/${object}`);
  return client.send({ method: 'POST', path, headers, body, once: true, slow: true }, readId);
}

async function readId(reply: Reply): Promise<string> {
  const { id } = (await asJson<{ id?: string } | null>(reply)) ?? {};
  if (!id) throw new LostReply('the reply lacks an Id');
  return id;
}
