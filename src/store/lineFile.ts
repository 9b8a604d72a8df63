import { closeSync, fsyncSync, openSync, readSync, writeFileSync } from 'node:fs';
import { OWNER_ONLY } from './database.js';

const WRITE_CHARACTERS = 1 << 16;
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
  private waiting = '';

  public constructor(path: string) {
    this.descriptor = openSync(path, 'w', OWNER_ONLY.file);
  }

  public write(text: string): void {
    this.waiting += text;
    if (this.waiting.length >= WRITE_CHARACTERS) this.finish();
  }

  /** With `durably`, the file survives a power cut once this returns. */
  public finish({ durably } = { durably: false }): void {
    writeFileSync(this.descriptor, this.waiting);
    this.waiting = '';
    if (durably) fsyncSync(this.descriptor);
  }

  public close(): void {
    closeSync(this.descriptor);
  }
}

/** Fills `length` bytes of `target`. Anything less would send or report a row that the user never wrote. */
export function readExactly(descriptor: number, target: Buffer, at: number, length: number, position: number): void {
  if (readSync(descriptor, target, at, length, position) !== length) throw new Error('A stored file is cut short.');
}
