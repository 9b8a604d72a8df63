import { unzipSync, type Zippable, zipSync } from 'fflate';
import { LostReply } from '../../model/errors.js';

/** Salesforce's limits on a batch with files. `files` counts the rows' own file too. */
export const ZIP_LIMITS = { files: 1000, zippedBytes: 10_000_000, unzippedBytes: 20_000_000 };

const ROWS_FILE = 'request.txt';

export type ZipEntry = { name: string; content: Uint8Array; compress: boolean };

/** Most files are compressed already, so only those that would not fit otherwise are compressed again. */
export function zipBatch(rows: Buffer, entries: ZipEntry[]): Buffer {
  const files: Zippable = { [ROWS_FILE]: [rows, { level: 1 }] };
  for (const { name, content, compress } of entries) files[name] = [content, { level: compress ? 6 : 0 }];
  const zip = zipSync(files);
  return Buffer.from(zip.buffer, zip.byteOffset, zip.length);
}

export const isZip = (body: Buffer): boolean => body.toString('latin1', 0, 4) === 'PK\x03\x04';

/** The CSV in a batch's body, whether or not files come with it. */
export function rowsIn(body: Buffer): Buffer {
  if (!isZip(body)) return body;
  try {
    return Buffer.from(unzipSync(body, { filter: ({ name }) => name === ROWS_FILE })[ROWS_FILE]);
  } catch {
    throw new LostReply('a batch came back cut short');
  }
}
