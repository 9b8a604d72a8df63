import { crc32 } from 'node:zlib';
import { SfError } from '@salesforce/core';
import { type Entry, openPromise, type ZipFile } from 'yauzl';
import { quoted } from '../../model/quoted.js';
import { count } from '../../model/text.js';
import { sourceMessages as messages } from '../messages.js';

export const MEGABYTE = 2 ** 20;
const MOST_PARTS = 10_000;
/** Real sheets shrink about 10 to 1. Only a small part may shrink more than this. */
const MOST_SHRINKING = 200;
const SMALL_PART = 16 * MEGABYTE;

/** A file inside a workbook, and the most bytes that it may unpack to. */
export type Part = { path: string; name: string; mostBytes: number };

export const damaged = (path: string, reason: string): Error => messages.createError('error.damaged', [path, reason]);

export const overLimit = (path: string, limit: string, most: number): Error =>
  messages.createError('error.overLimit', [path, messages.getMessage(`limit.${limit}`, [count(most)])]);

/** The text of a part, in pieces. A part that is absent has none. */
export async function* textOf({ path, name, mostBytes }: Part): AsyncGenerator<string> {
  let zip: ZipFile | undefined;
  try {
    zip = await openPromise(path, { autoClose: false });
    const entry = await entryNamed(zip, name, path);
    if (!entry) return;
    // yauzl holds an entry to the size that it declares.
    if (entry.uncompressedSize > mostBytes) throw overLimit(path, 'partSize', mostBytes / MEGABYTE);
    if (entry.uncompressedSize > Math.max(SMALL_PART, entry.compressedSize * MOST_SHRINKING))
      throw overLimit(path, 'shrinking', MOST_SHRINKING);
    const decoder = new TextDecoder('utf-8', { fatal: true });
    let sum = 0;
    for await (const bytes of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      sum = crc32(bytes, sum);
      yield decoder.decode(bytes, { stream: true });
    }
    if (sum !== entry.crc32) throw damaged(path, messages.getMessage('damage.checksum', [quoted(name)]));
  } catch (error) {
    throw error instanceof SfError ? error : damaged(path, quoted((error as Error).message));
  } finally {
    zip?.close();
  }
}

async function entryNamed(zip: ZipFile, name: string, path: string): Promise<Entry | undefined> {
  if (zip.entryCount > MOST_PARTS) throw overLimit(path, 'parts', MOST_PARTS);
  for await (const entry of zip.eachEntry()) if (entry.fileName.toLowerCase() === name.toLowerCase()) return entry;
  return undefined;
}
