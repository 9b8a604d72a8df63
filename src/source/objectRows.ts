import { addAbortListener } from 'node:events';
import { Messages } from '@salesforce/core';
import { quoted } from '../model/quoted.js';
import { cellOf } from './json/jsonCell.js';
import type { RowSource } from './rowSource.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'api');

/** Null clears a field, and undefined leaves it alone. */
export type ObjectRow = Record<string, string | number | bigint | boolean | Date | null | undefined>;
export type ObjectRows = Iterable<ObjectRow> | AsyncIterable<ObjectRow>;

/** A script's next row may never come. */
const unlessAborted = async <T>(work: Promise<T>, signal?: AbortSignal): Promise<T> =>
  new Promise((resolve, reject) => {
    const listening = signal && addAbortListener(signal, () => reject(signal.reason as Error));
    void work.then(resolve, reject).finally(() => listening?.[Symbol.dispose]());
  });

/** Rows that a script gives, which can be read once. The first one's keys are the columns, and its line is 1. */
export async function openObjectRows(name: string, given: ObjectRows, signal?: AbortSignal): Promise<RowSource> {
  const rows = (async function* (): AsyncGenerator<ObjectRow, void> {
    yield* given;
  })();
  const first = await unlessAborted(rows.next(), signal);
  if (first.done) throw messages.createError('error.noRows', [name]);
  const header = Object.keys(first.value);
  const known = new Set(header);

  const cellsOf = (row: ObjectRow, line: number): string[] => {
    const stray = Object.keys(row).find((key) => !known.has(key) && row[key] !== undefined);
    if (stray !== undefined) throw messages.createError('error.unknownKey', [name, line, quoted(stray)]);
    return header.map((key) => {
      const cell = cellOf(Object.hasOwn(row, key) ? row[key] : undefined);
      if (cell === undefined) throw messages.createError('error.badValue', [name, line, quoted(key)]);
      return cell;
    });
  };
  const read: RowSource['read'] = async (onRow) => {
    let line = 1;
    onRow(cellsOf(first.value, line), line);
    for await (const row of rows) {
      signal?.throwIfAborted();
      onRow(cellsOf(row, ++line), line);
    }
  };
  return { name, header, read: async (onRow) => unlessAborted(read(onRow), signal) };
}
