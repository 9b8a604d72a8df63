/** Bucket `n` is `rows[starts[n]..starts[n + 1]]`. */
type Buckets = { rows: Uint32Array; starts: Uint32Array };

/** A stable counting sort, so that each bucket keeps file order. */
export function sortIntoBuckets(rows: Uint32Array, buckets: number, bucketOf: (row: number) => number): Buckets {
  const starts = new Uint32Array(buckets + 2);
  for (const row of rows) starts[bucketOf(row) + 2]++;
  for (let bucket = 2; bucket < starts.length; bucket++) starts[bucket] += starts[bucket - 1];
  const sorted = new Uint32Array(rows.length);
  for (const row of rows) sorted[starts[bucketOf(row) + 1]++] = row;
  return { rows: sorted, starts: starts.subarray(0, buckets + 1) };
}
