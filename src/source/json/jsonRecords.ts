import { quoted } from '../../model/quoted.js';
import { count } from '../../model/text.js';
import { readText, type TextFile } from '../csvText.js';
import { sourceMessages as messages } from '../messages.js';
import { ExactNumber } from './jsonCell.js';
import { JsonSplitter, type JsonText } from './jsonSplitter.js';

/** A number that a float may not give back as it is spelt: a long one, or one with an exponent or a final zero. */
const INEXACT = /"\s*:\s*-?(?:[\d.]{16}|[\d.]+[eE]|\d+\.\d*0(?!\d))/;

export type JsonObject = Record<string, unknown>;

/** `line` is where the record starts. Records that share a line count on from it, so that each has its own. */
export type JsonRecord = { value: JsonObject; line: number };

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !(value instanceof ExactNumber);

export async function* jsonRecords(file: TextFile): AsyncGenerator<JsonRecord[]> {
  const splitter = new JsonSplitter(file.path);
  let [line, records] = [0, 0];
  for await (const piece of readText(file)) {
    yield splitter.take(piece).flatMap((found) => {
      const value = parsed(found, file.path);
      if (found.isEnvelope || (records === 0 && isFailure(value))) {
        checkEnvelope(value, records, file.path);
        records = 0;
        return [];
      }
      records++;
      line = Math.max(line + 1, found.line);
      return { value, line };
    });
  }
  splitter.end();
}

function parsed({ text, line, keys, isEnvelope }: JsonText, path: string): JsonObject {
  let value: JsonObject;
  try {
    value = JSON.parse(text, !isEnvelope && INEXACT.test(text) ? keepDigits : undefined) as JsonObject;
  } catch (error) {
    throw messages.createError('error.jsonSyntax', [path, line, quoted((error as Error).message)]);
  }
  // JSON.parse keeps the last of two values without a word.
  if (keysIn(value) !== keys) throw messages.createError('error.jsonRepeatedKey', [path, line]);
  return value;
}

const keepDigits = (_: string, value: unknown, context?: { source: string }): unknown =>
  typeof value === 'number' && context ? new ExactNumber(context.source) : value;

function keysIn(object: JsonObject): number {
  const values = Object.values(object);
  let keys = Array.isArray(object) ? 0 : values.length;
  for (const value of values) if (isObject(value)) keys += keysIn(value);
  return keys;
}

/** What a command of the Salesforce CLI writes in place of its result. */
const isFailure = (value: JsonObject): boolean => 'exitCode' in value && 'status' in value && 'message' in value;

function checkEnvelope(envelope: JsonObject, records: number, path: string): void {
  const { status = 0, message, result } = envelope;
  if (typeof status === 'number' && status !== 0)
    throw messages.createError('error.failedQuery', [path, status, quoted(typeof message === 'string' ? message : '')]);
  const { totalSize, done } = isObject(result) ? result : envelope;
  if (done === false || Number(totalSize) > records)
    throw messages.createError('error.partOfQuery', [path, count(records), count(Number(totalSize))]);
}
