import { hashText } from '../../model/hash.js';
import { eachCellIn, headerOf } from '../../salesforce/csv.js';
import { tellingText } from './matchResults.js';

/** One column of a batch, in four bytes a line. */
export type LineKeys = { column: string; hashes: Int32Array };

/** A column that repeats itself mostly does so within these lines. */
const TRIAL_LINES = 200;
/** After so many columns that repeat only later, the batch more likely has equal lines than a key. */
const MOST_LONG_TRIALS = 8;

/** Undefined if the batch lacks the column. */
export function lineKeysOf(body: Buffer, column: string): LineKeys | undefined {
  const text = body.toString();
  const place = headerOf(text).indexOf(column);
  if (place < 0) return undefined;
  const hashes: number[] = [];
  eachCellIn(text, place, (cell) => hashes.push(hashText(cell)) > 0);
  return { column, hashes: new Int32Array(hashes) };
}

/** The keys of a column in which no two lines are alike. Most batches have one, and `likely` is tried first. */
export function tellingKeysOf(body: Buffer, likely?: string): LineKeys | undefined {
  const text = body.toString();
  const header = headerOf(text);
  let longTrials = 0;
  for (const column of header.toSorted((one, other) => Number(other === likely) - Number(one === likely))) {
    const [seen, hashes] = [new Set<number>(), [] as number[]];
    const isTelling = eachCellIn(text, header.indexOf(column), (cell) => {
      const telling = tellingText(cell);
      return telling !== undefined && seen.add(hashText(telling)).size === hashes.push(hashText(cell));
    });
    if (isTelling) return { column, hashes: new Int32Array(hashes) };
    if (hashes.length > TRIAL_LINES && ++longTrials === MOST_LONG_TRIALS) break;
  }
  return undefined;
}

/**
 * For each line, the index of the echo whose key has its hash. Undefined unless lines and echoes pair off exactly. So a
 * hash misleads only if the org rewrites two keys, and each then has the other's.
 */
export function matchByKey({ hashes }: LineKeys, echoed: number[]): number[] | undefined {
  if (echoed.length !== hashes.length) return undefined;
  const echoes = new Map<number, number>();
  echoed.forEach((hash, echo) => echoes.set(hash, echo));
  const matches: number[] = [];
  for (const hash of hashes) {
    const echo = echoes.get(hash);
    if (echo === undefined) return undefined;
    echoes.delete(hash);
    matches.push(echo);
  }
  return matches;
}
