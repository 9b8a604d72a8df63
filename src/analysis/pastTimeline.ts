import type { BatchRecord } from '../store/journal.js';
import type { TimedBatch } from './forecast.js';

/**
 * The org tells how long a batch took but not when it started, and its end is seen only at the next poll. So the batches
 * are laid out, first come first served, on the fewest workers with which none ends later than it was seen to.
 */
export function pastTimeline(batches: BatchRecord[]): TimedBatch[] {
  const firstAt = batches.at(0)?.sentAt ?? 0;
  const slackOf = ({ sentAt, endedAt, processingMs }: BatchRecord): number =>
    Math.max(endedAt - sentAt - processingMs, 0);
  const pickUpMs = batches.reduce((least, batch) => Math.min(least, slackOf(batch)), Infinity);

  const layOut = (workers: number): TimedBatch[] | undefined => {
    const freeAt = new Array<number>(workers).fill(0);
    const timeline: TimedBatch[] = [];
    for (const batch of batches) {
      const worker = freeAt.indexOf(Math.min(...freeAt));
      const sentMs = batch.sentAt - firstAt;
      const startMs = Math.max(sentMs + pickUpMs, freeAt[worker]);
      if (startMs > sentMs + slackOf(batch)) return undefined;
      freeAt[worker] = startMs + batch.processingMs;
      timeline.push({ step: batch.step, rows: batch.rows, startMs, endMs: freeAt[worker] });
    }
    return timeline;
  };
  // With a worker for each batch, none waits.
  for (let workers = 1; ; workers++) {
    const timeline = layOut(workers);
    if (timeline) return timeline;
  }
}
