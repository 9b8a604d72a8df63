import { closeSync, openSync, rmSync } from 'node:fs';
import { csvLine } from '../salesforce/csv.js';
import { FileWriter, LineOffsets, readExactly } from './lineFile.js';

/** Rows as they will be sent, by row number, so that building a batch only copies bytes. It is made anew on resume. */
export class WireFile {
  private readonly offsets: LineOffsets;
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
    this.descriptor = openSync(this.path, 'r');
  }

  public bytesOf(row: number): number {
    return this.offsets.lengthOf(row);
  }

  public join(header: string, rows: number[]): Buffer {
    const body = Buffer.allocUnsafe(rows.reduce((sum, row) => sum + this.bytesOf(row), Buffer.byteLength(header)));
    let filled = body.write(header);
    for (let first = 0, last; first < rows.length; first = last + 1) {
      for (last = first; rows[last + 1] === rows[last] + 1;) last++;
      const start = this.offsets.startOf(rows[first]);
      const length = this.offsets.startOf(rows[last] + 1) - start;
      readExactly(this.descriptor as number, body, filled, length, start);
      filled += length;
    }
    return body;
  }

  public remove(): void {
    this.writer?.close();
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.writer = this.descriptor = undefined;
    rmSync(this.path, { force: true });
  }
}
