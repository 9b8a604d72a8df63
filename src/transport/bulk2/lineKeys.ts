import { hashText } from '../../model/hash.js';
import { eachCsvRow } from '../../salesforce/csv.js';
import { tellingText } from './matchResults.js';

/** One column of a batch, in four bytes a line. */
export type LineKeys = { column: string; hashes: Int32Array };

type Candidate = { column: string; place: number; seen: Set<number>; hashes: number[] };

/** A column that repeats itself mostly does so within these lines. */
const TRIAL_LINES = 200;

/** Undefined if the batch lacks the column. */
export function lineKeysOf(body: Buffer, column: string): LineKeys | undefined {
  const hashes: number[] = [];
  let place: number | undefined;
  eachCsvRow(body, (cells) => {
    if (place === undefined) place = cells.indexOf(column);
    else if (place >= 0) hashes.push(hashText(cells[place]));
  });
  return place === -1 ? undefined : { column, hashes: new Int32Array(hashes) };
}

/** The keys of a column in which no two lines are alike. Most batches have one, and mostly the first that seems so. */
export function tellingKeysOf(body: Buffer): LineKeys | undefined {
  const first = tellingKeys(body, TRIAL_LINES);
  return first.keys ?? (first.hadOthers ? tellingKeys(body, Infinity).keys : undefined);
}

/** After `trialLines`, only the first column that is still in the running is looked at. */
function tellingKeys(body: Buffer, trialLines: number): { keys?: LineKeys; hadOthers: boolean } {
  let candidates: Candidate[] | undefined;
  let [line, hadOthers] = [0, false];
  eachCsvRow(body, (cells) => {
    if (!candidates) {
      candidates = cells.map((column, place) => ({ column, place, seen: new Set(), hashes: [] }));
      return;
    }
    if (line++ === trialLines) hadOthers = candidates.splice(1).length > 0;
    candidates = candidates.filter(({ place, seen, hashes }) => {
      const text = tellingText(cells[place]);
      hashes.push(hashText(cells[place]));
      return text !== undefined && seen.add(hashText(text)).size === line;
    });
  });
  const found = candidates?.at(0);
  return { keys: found && { column: found.column, hashes: new Int32Array(found.hashes) }, hadOthers };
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
