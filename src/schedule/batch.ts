import { KeyTable } from './keyTable.js';
import type { RowGroup, Work } from './work.js';

/** Which batch holds each key. One table serves all steps of a run, and it alone decides what may run together. */
export class LockTable extends KeyTable {
  private holders = 0;

  public newHolder(): number {
    return ++this.holders;
  }
}

/** A batch as it is filled, and the keys that it holds until it is released. */
export class Batch {
  /** In rows. */
  public size = 0;
  /** Rows that were looked at and found to be blocked. */
  public passedOver = 0;
  /** No further row fits in its bytes. */
  public isFull = false;
  /** It holds rows that were sent before. */
  public isRetry = false;

  private readonly holder: number;
  private bytes = 0;
  private readonly keys: number[] = [];
  private readonly moves: Array<{ group: RowGroup; from: Uint32Array; count: number }> = [];

  public constructor(
    private readonly work: Work,
    private readonly locks: LockTable,
    private readonly mostBytes: number,
  ) {
    this.holder = locks.newHolder();
  }

  public mayEnter(group: RowGroup): boolean {
    if (group.deal || group.turn?.after.some(({ rowsLeft, holder }) => rowsLeft > 0 || holder)) return false;
    return group.partitions.every((partition) => partition.holder === undefined || partition.holder === this);
  }

  /** Moves up to `count` rows here from `group`, giving up after `patience` blocked rows in a row. */
  public takeFrom(group: RowGroup, count: number, patience: number): void {
    const blocked: number[] = [];
    let taken = 0;
    for (let next = 0, misses = 0; next < group.rows.length && taken < count && misses < patience; next++) {
      const row = group.rows[next];
      if (this.isBlocked(row)) {
        blocked.push(row);
        misses++;
        continue;
      }
      this.isFull = this.size > 0 && this.bytes + this.work.bytesOf(row) > this.mostBytes;
      if (this.isFull) break;
      this.add(row);
      // The taken rows move to the front, where `moves` finds them.
      group.rows[taken++] = row;
      misses = 0;
    }
    this.passedOver += blocked.length;
    if (taken === 0) return;

    group.rows.set(blocked, taken);
    this.moves.push({ group, from: group.rows, count: taken });
    group.rows = group.rows.subarray(taken);
    this.isRetry ||= group.retry !== undefined;
    for (const partition of group.partitions) {
      partition.rowsLeft -= taken;
      partition.holder = this;
      partition.started = true;
    }
  }

  /** Until it is released. They last as long as the batch is in the org, so plain arrays would fill the old generation. */
  public takenRows(): Uint32Array {
    const rows = new Uint32Array(this.size);
    this.moves.reduce((filled, { from, count }) => (rows.set(from.subarray(0, count), filled), filled + count), 0);
    return rows;
  }

  public release(): void {
    for (const key of this.keys.splice(0)) this.locks.delete(key);
    for (const { group } of this.moves.splice(0))
      for (const partition of group.partitions) partition.holder = undefined;
  }

  /** Gives the rows back to their row groups. */
  public undo(): void {
    for (const { group, from, count } of this.moves.toReversed()) {
      group.rows = from;
      for (const partition of group.partitions) partition.rowsLeft += count;
    }
    this.release();
  }

  private isBlocked(row: number): boolean {
    for (const column of this.work.keys) {
      const holder = column[row] === 0 ? 0 : this.locks.get(column[row]);
      if (holder !== 0 && holder !== this.holder) return true;
    }
    return false;
  }

  private add(row: number): void {
    this.size++;
    this.bytes += this.work.bytesOf(row);
    for (const column of this.work.keys) {
      const key = column[row];
      if (key === 0 || this.locks.get(key) !== 0) continue;
      this.locks.set(key, this.holder);
      this.keys.push(key);
    }
  }
}
