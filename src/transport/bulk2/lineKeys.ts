import { hashText } from '../../model/hash.js';
import { CsvCursor } from '../../salesforce/csv.js';
import { tellingText } from './matchResults.js';

/** One column of a batch, in four bytes a line. */
export type LineKeys = { column: string; hashes: Int32Array };

/** A column that repeats itself mostly does so early. Past this many lines in vain, one parse of all is cheaper. */
const MOST_LINES_TRIED = 20_000;

/** Undefined if the batch lacks the column. Only that one is cut out, and no line is held. */
export const lineKeysOf = (body: Buffer, column: string): LineKeys | undefined => keysFrom(new CsvCursor(body), column);

/** The keys of the first column in which no two lines are alike. Most batches have one. */
export function tellingKeysOf(body: Buffer): LineKeys | undefined {
  const rows = new CsvCursor(body);
  let tried = 0;
  for (const column of rows.next() ?? []) {
    const seen = new Set<number>();
    const isNew = (cell: string): boolean => {
      const text = tellingText(cell);
      return text !== undefined && seen.size < seen.add(hashText(text)).size;
    };
    const keys = keysFrom(rows.rewound(), column, isNew);
    if (keys || (tried += seen.size) > MOST_LINES_TRIED) return keys;
  }
}

function keysFrom(rows: CsvCursor, column: string, takes?: (cell: string) => boolean): LineKeys | undefined {
  const places = (rows.next() ?? []).map((name) => (name === column ? 0 : undefined));
  if (!places.includes(0)) return undefined;
  const hashes: number[] = [];
  for (let cells; (cells = rows.next(places));) {
    if (takes?.(cells[0]) === false) return undefined;
    hashes.push(hashText(cells[0]));
  }
  return { column, hashes: new Int32Array(hashes) };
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
