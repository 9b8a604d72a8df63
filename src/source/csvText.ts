import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { messages } from './csvMessages.js';
import { quoted } from '../model/quoted.js';

const MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };
/** How .xlsx, .ods and .numbers files begin, and how .xls files do. */
const WORKBOOK = /^(?:504b0304|d0cf11e0)/;

export type TextFile = { path: string; encoding: string };

export const LINE_BREAK = /\r\n?|\n/g;

export const countBreaks = (text: string): number => text.match(LINE_BREAK)?.length ?? 0;

/** Each line with its break. */
export const linesOf = (text: string): string[] => text.split(/(?<=\n|\r(?!\n))/);

/** A byte-order mark outranks `encoding`, as it does in a browser. */
export async function openText(path: string, encoding = 'utf-8'): Promise<TextFile> {
  const start = (await firstBytes(path)).toString('hex');
  if (WORKBOOK.test(start)) throw messages.createError('error.workbook', [path]);
  const marked = Object.entries(MARKS).find(([mark]) => start.startsWith(mark));
  try {
    return { path, encoding: new TextDecoder(marked?.[1] ?? encoding).encoding };
  } catch {
    throw messages.createError('error.unknownEncoding', [quoted(encoding)]);
  }
}

async function firstBytes(path: string): Promise<Buffer> {
  try {
    // A pipe would be empty the second time that it is read.
    if ((await stat(path)).isFile()) return await buffer(createReadStream(path, { end: 3 }));
  } catch (error) {
    throw messages.createError('error.unreadableFile', [path, (error as Error).message]);
  }
  throw messages.createError('error.notAFile', [path]);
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
    if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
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
