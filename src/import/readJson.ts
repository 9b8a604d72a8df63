import { readFile } from 'node:fs/promises';
import { writtenText } from '../plan/writtenText.js';
import { messages } from './messages.js';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The parser's own message quotes the text around a mistake, which may be an access token, so only its line is told. */
export async function readJson(path: string, reviver?: Parameters<typeof JSON.parse>[1]): Promise<unknown> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw messages.createError('error.unreadable', [path, error.code]);
  });
  try {
    return JSON.parse(writtenText(bytes), reviver);
  } catch (error) {
    throw messages.createError('error.notJson', [
      path,
      / \(line \d+ column \d+\)$/.exec((error as Error).message)?.[0] ?? '',
    ]);
  }
}
