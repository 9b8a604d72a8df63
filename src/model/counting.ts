// A typed array's own `filter` first gathers what it keeps on the heap, at some 30 bytes an element.

export function countWhere(values: Uint8Array | Uint32Array, test: (value: number) => unknown): number {
  let count = 0;
  for (let at = 0; at < values.length; at++) if (test(values[at])) count++;
  return count;
}

export function rowsWhere(rows: Uint32Array, test: (row: number) => unknown): Uint32Array {
  const kept = new Uint32Array(countWhere(rows, test));
  for (let at = 0, filled = 0; at < rows.length; at++) if (test(rows[at])) kept[filled++] = rows[at];
  return kept;
}
