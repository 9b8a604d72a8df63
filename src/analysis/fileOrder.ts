import { CHUNK_ROWS, type Work } from '../schedule/work.js';
import { BATCH_LIMITS } from '../transport/bulkApi.js';
import { type OrgShape, rowCost } from './forecast.js';

/** A worker, at the chunk that starts at `next` in a batch that stops before `end`. */
type Worker = { next: number; end: number; keys: number[]; busyUntil?: number; hasWaited: boolean };

/**
 * What other loaders do: full batches in file order, all sent at once. A chunk takes all of its locks or waits. No wait
 * times out here, so the time is that of a loader which resends failed rows at no cost.
 */
export function inFileOrder(work: Work, msPerRow: number, org: OrgShape): { ms: number; waitingShare: number } {
  const { rows } = work;
  const held = new Set<number>();
  let [now, chunks, waits, unsent] = [org.pickUpMs, 0, 0, 0];

  const atChunk = (next: number, end: number): Worker => {
    const keys = [];
    for (const row of rows.subarray(next, Math.min(next + CHUNK_ROWS, end)))
      for (const column of work.keys) if (column[row] !== 0) keys.push(column[row]);
    chunks++;
    return { next, end, keys, hasWaited: false };
  };

  // In the order in which they began to wait.
  const workers: Worker[] = [];
  for (;;) {
    for (; workers.length < org.workers && unsent < rows.length; unsent += BATCH_LIMITS.rows)
      workers.push(atChunk(unsent, Math.min(unsent + BATCH_LIMITS.rows, rows.length)));
    if (workers.length === 0) return { ms: chunks > 0 ? now : 0, waitingShare: waits / Math.max(chunks, 1) };

    let running = workers.filter(({ busyUntil }) => busyUntil !== undefined).length;
    for (const worker of workers) {
      if (worker.busyUntil !== undefined) continue;
      if (worker.keys.some((key) => held.has(key))) {
        if (!worker.hasWaited) waits++;
        worker.hasWaited = true;
        continue;
      }
      for (const key of worker.keys) held.add(key);
      worker.busyUntil = now + Math.min(CHUNK_ROWS, worker.end - worker.next) * rowCost(msPerRow, org, ++running);
    }

    now = Math.min(...workers.map(({ busyUntil }) => busyUntil ?? Infinity));
    const [done] = workers.splice(
      workers.findIndex(({ busyUntil }) => busyUntil === now),
      1,
    );
    for (const key of done.keys) held.delete(key);
    if (done.next + CHUNK_ROWS < done.end) workers.push(atChunk(done.next + CHUNK_ROWS, done.end));
  }
}
