import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { type Allocate, reusedBuffer } from '../model/reusedBuffer.js';
import { csvLine } from '../salesforce/csv.js';
import { FileWriter, LineOffsets, readExactly } from './lineFile.js';

/** Lines move only within so many bytes, which are held in memory twice. */
const STRETCH_BYTES = 8 << 20;
/** And within so many rows, since a row that has no line takes memory too. */
const STRETCH_ROWS = 1 << 19;
/** Moving lines pays when it spares all but one of so many reads. */
const LEAST_GAIN = 4;

/** Rows as they will be sent, by row number, so that building a batch only copies bytes. It is made anew on resume. */
export class WireFile {
  private readonly offsets: LineOffsets;
  /** How many bytes each line has moved. */
  private shifts?: Int32Array;
  private size = 0;
  private writer?: FileWriter;
  private descriptor?: number;

  public constructor(
    private readonly path: string,
    private readonly rows: number,
  ) {
    this.offsets = new LineOffsets(rows);
    this.writer = new FileWriter(path);
  }

  /** Rows come in rising order. */
  public append(row: number, values: string[]): void {
    this.offsets.mark(row, this.size);
    this.size += (this.writer as FileWriter).write(csvLine(values));
  }

  public seal(): void {
    const writer = this.writer as FileWriter;
    this.offsets.mark(this.rows, this.size);
    writer.finish();
    writer.close();
    this.writer = undefined;
    this.descriptor = openSync(this.path, 'r+');
  }

  /**
   * Moves lines with the same lock keys together, since they go in one batch. Without it, a shuffled file takes one read
   * for each row. To be called at most once.
   */
  public gather(keys: Int32Array[]): void {
    const allocate = reusedBuffer();
    for (let first = 0, end = 0; first < this.rows; first = end) {
      const start = this.offsets.startOf(first);
      const farthest = Math.min(first + STRETCH_ROWS, this.rows);
      while (end < farthest && this.offsets.startOf(end) - start < STRETCH_BYTES) end++;
      const bytes = this.offsets.startOf(end) - start;
      if (bytes === 0) continue;
      const shifts = this.shiftsOf(first, end, keys);
      if (!shifts) return;

      const room = allocate(2 * bytes);
      readExactly(this.descriptor as number, room, 0, bytes, start);
      for (let row = first, from = 0, to; row < end; row++, from = to) {
        to = from + this.bytesOf(row);
        room.copyWithin(bytes + from + shifts[row - first], from, to);
      }
      for (let done = 0; done < bytes;)
        done += writeSync(this.descriptor as number, room, bytes + done, bytes - done, start + done);
      (this.shifts ??= new Int32Array(this.rows)).set(shifts, first);
    }
  }

  public bytesOf(row: number): number {
    return this.offsets.lengthOf(row);
  }

  public join(header: string, rows: Uint32Array, allocate: Allocate = reusedBuffer()): Buffer {
    const body = allocate(rows.reduce((sum, row) => sum + this.bytesOf(row), Buffer.byteLength(header)));
    let filled = body.write(header);
    for (let next = 0; next < rows.length;) {
      const start = this.startOf(rows[next]);
      let end = start;
      while (next < rows.length && this.startOf(rows[next]) === end) end += this.bytesOf(rows[next++]);
      readExactly(this.descriptor as number, body, filled, end - start, start);
      filled += end - start;
    }
    return body;
  }

  public remove(): void {
    this.writer?.close();
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.writer = this.descriptor = undefined;
    rmSync(this.path, { force: true });
  }

  private startOf(row: number): number {
    return this.offsets.startOf(row) + (this.shifts?.[row] ?? 0);
  }

  /** How far each of some lines must move to join those with its keys. Undefined where that would not pay. */
  private shiftsOf(first: number, end: number, keys: Int32Array[]): Int32Array | undefined {
    const groupOfKey = new Map<number, number>();
    const [groups, sizes] = [new Int32Array(end - first).fill(-1), [] as number[]];
    let reads = 0;
    for (let row = first, last = -1; row < end; row++) {
      if (this.bytesOf(row) === 0) continue;
      let key = 0;
      for (const column of keys) key = (Math.imul(key, 31) + column[row]) | 0;
      let group = groupOfKey.get(key);
      if (group === undefined) groupOfKey.set(key, (group = sizes.push(0) - 1));
      sizes[group] += this.bytesOf(row);
      if (group !== last) reads++;
      groups[row - first] = last = group;
    }
    if (reads < sizes.length * LEAST_GAIN) return undefined;

    let filled = this.offsets.startOf(first);
    const starts = sizes.map((size) => (filled += size) - size);
    return groups.map((group, line) => {
      if (group < 0) return 0;
      const shift = starts[group] - this.offsets.startOf(first + line);
      starts[group] += this.bytesOf(first + line);
      return shift;
    });
  }
}
