import { hashText } from '../../model/hash.js';

/** One column of a batch, in four bytes a line. */
export type LineKeys = { column: string; hashes: Int32Array };

export const lineKeysOf = (column: string, lines: string[][], place: number): LineKeys => ({
  column,
  hashes: new Int32Array(lines.length).map((_, line) => hashText(lines[line][place])),
});

/**
 * For each line, the index of the echo with its key. Undefined unless lines and echoes pair off exactly. So a hash
 * misleads only if the org rewrites two keys, and each then has the other's.
 */
export function matchByKey({ hashes }: LineKeys, echoedKeys: string[]): number[] | undefined {
  if (echoedKeys.length !== hashes.length) return undefined;
  const echoes = new Map<number, number>();
  echoedKeys.forEach((key, echo) => echoes.set(hashText(key), echo));
  const matches: number[] = [];
  for (const hash of hashes) {
    const echo = echoes.get(hash);
    if (echo === undefined) return undefined;
    echoes.delete(hash);
    matches.push(echo);
  }
  return matches;
}
