import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { quoted } from '../model/quoted.js';
import { messages } from './messages.js';

const MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };
/** Text in these can be valid UTF-8 as well. */
const PASSES_FOR_UTF8 = /^(?:utf-|iso-2022)/;

export type EncodingOptions = {
  encoding?: string;
  /** Replaces `encoding`, unless the file is valid UTF-8 and is not to be taken `verbatim`. */
  assumedEncoding?: string;
  verbatim?: boolean | string[];
};

export type TextFile = { path: string; encoding: string };

const LINE_BREAK = /\r\n?|\n/g;

export const countBreaks = (text: string): number => text.match(LINE_BREAK)?.length ?? 0;

/** Each line with its break. */
export const linesOf = (text: string): string[] => text.split(/(?<=\n|\r(?!\n))/);

/** A byte-order mark outranks any named encoding, as it does in a browser. */
export async function openText(path: string, options: EncodingOptions): Promise<TextFile> {
  const start = (await firstBytes(path, 3)).toString('hex');
  const marked = Object.entries(MARKS).find(([mark]) => start.startsWith(mark));
  return { path, encoding: marked?.[1] ?? (await namedEncoding(path, options)) };
}

async function namedEncoding(path: string, { encoding, assumedEncoding, verbatim }: EncodingOptions): Promise<string> {
  const own = standardName(encoding ?? 'utf-8');
  if (!assumedEncoding) return own;
  const assumed = standardName(assumedEncoding);
  return verbatim === true || PASSES_FOR_UTF8.test(assumed) || !(await isUtf8(path)) ? assumed : own;
}

export function standardName(encoding: string): string {
  try {
    return new TextDecoder(encoding).encoding;
  } catch {
    throw messages.createError('error.unknownEncoding', [quoted(encoding)]);
  }
}

async function isUtf8(path: string): Promise<boolean> {
  try {
    await finished(Readable.from(decode({ path, encoding: 'utf-8' }, true)).resume());
    return true;
  } catch (error) {
    if (isBadBytes(error)) return false;
    throw error;
  }
}

const isBadBytes = (error: unknown): boolean =>
  (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA';

export async function firstBytes(path: string, length: number): Promise<Buffer> {
  try {
    return await buffer(createReadStream(path, { end: length - 1 }));
  } catch (error) {
    throw messages.createError('error.unreadableFile', [path, (error as Error).message]);
  }
}

/** The file's text in pieces, without its byte-order mark. */
export async function* readText(file: TextFile): AsyncGenerator<string> {
  let decoded = 0;
  try {
    for await (const text of decode(file, true)) {
      decoded += text.length;
      yield text;
    }
  } catch (error) {
    if (!isBadBytes(error)) throw error;
    throw messages.createError('error.wrongEncoding', [file.path, await lineOfBadBytes(file, decoded), file.encoding]);
  }
}

async function* decode({ path, encoding }: TextFile, fatal: boolean): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal });
  for await (const bytes of createReadStream(path)) yield decoder.decode(bytes as Buffer, { stream: true });
  yield decoder.decode();
}

/** The decoder does not say where it failed, only that the first `sound` characters were good. */
async function lineOfBadBytes(file: TextFile, sound: number): Promise<number> {
  let line = 1;
  let afterReturn = false;
  for await (const text of decode(file, false)) {
    const bad = text.indexOf('\uFFFD', sound);
    line += countBreaks(bad < 0 ? text : text.slice(0, bad)) - Number(afterReturn && text.startsWith('\n'));
    if (bad >= 0) break;
    sound -= text.length;
    afterReturn = text.endsWith('\r');
  }
  return line;
}
