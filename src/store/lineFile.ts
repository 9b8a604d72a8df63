import { closeSync, fsyncSync, openSync, readSync, writeFileSync } from 'node:fs';
import { OWNER_ONLY } from './database.js';

const WRITE_BYTES = 1 << 18;
const MOST_BYTES_FOR_A_CHARACTER = 3;
const BLOCK_SHIFT = 8;

/** Where each numbered line of a file starts, in four bytes a line. */
export class LineOffsets {
  private readonly blockStarts: number[] = [];
  private readonly withinBlock: Uint32Array;
  private known = 0;

  public constructor(lines: number) {
    this.withinBlock = new Uint32Array(lines + 1);
  }

  /** Every line up to `line` that has no start yet starts at `offset`, so lines that were skipped are empty. */
  public mark(line: number, offset: number): void {
    for (; this.known <= line; this.known++) {
      this.blockStarts[this.known >>> BLOCK_SHIFT] ??= offset;
      this.withinBlock[this.known] = offset - this.blockStarts[this.known >>> BLOCK_SHIFT];
    }
  }

  public startOf(line: number): number {
    return this.blockStarts[line >>> BLOCK_SHIFT] + this.withinBlock[line];
  }

  public lengthOf(line: number): number {
    return this.startOf(line + 1) - this.startOf(line);
  }
}

/** Writes a new file, many lines at a time. */
export class FileWriter {
  private readonly descriptor: number;
  private readonly waiting = Buffer.allocUnsafe(WRITE_BYTES);
  private filled = 0;

  public constructor(path: string) {
    this.descriptor = openSync(path, 'w', OWNER_ONLY.file);
  }

  /** Gives the number of bytes that `text` takes. */
  public write(text: string): number {
    const mostBytes = text.length * MOST_BYTES_FOR_A_CHARACTER;
    if (this.filled + mostBytes > WRITE_BYTES) this.finish();
    if (mostBytes > WRITE_BYTES) {
      writeFileSync(this.descriptor, text);
      return Buffer.byteLength(text);
    }
    const bytes = this.waiting.write(text, this.filled);
    this.filled += bytes;
    return bytes;
  }

  /** With `durably`, the file survives a power cut once this returns. */
  public finish({ durably } = { durably: false }): void {
    writeFileSync(this.descriptor, this.waiting.subarray(0, this.filled));
    this.filled = 0;
    if (durably) fsyncSync(this.descriptor);
  }

  public close(): void {
    closeSync(this.descriptor);
  }
}

/** Fills `length` bytes of `target`. Anything less would send or report a row that the user never wrote. */
export function readExactly(
  descriptor: number,
  target: NodeJS.ArrayBufferView,
  at: number,
  length: number,
  position: number,
): void {
  if (readSync(descriptor, target, at, length, position) !== length) throw new Error('A stored file is cut short.');
}
