import { isAscii } from 'node:buffer';
import { closeSync, openSync, readSync, rmSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { FileWriter, LineOffsets, readExactly } from './lineFile.js';
import { cellsJoiner, rowText, RowCursor, ROW_END_BYTE } from './rowText.js';

const BUFFER_BYTES = 1 << 20;
/** Rows that are asked for in about their order are read this many at a time. */
const ROWS_AHEAD = 64;

/** A cell keeps alive the text that it was cut from, so that is short. Decoding each row alone takes twice as long. */
const TEXT_BYTES = 1024;

/** `line` is where the row starts in the user's file. */
export class StoredRow {
  public constructor(
    public readonly row: number,
    public readonly cells: string[],
    public readonly line: number,
  ) {}
}

/** Writes a row file: for each row its cells, and then its line number. */
export class RowWriter {
  public count = 0;
  private writer?: FileWriter;
  private readonly join: (cells: string[]) => string;

  public constructor(
    private readonly path: string,
    columns: number,
  ) {
    this.writer = new FileWriter(path);
    this.join = cellsJoiner(columns);
  }

  /** Gives the cells' text. */
  public append(cells: string[], line: number): string {
    const text = this.join(cells);
    (this.writer as FileWriter).write(rowText(text, line));
    this.count++;
    return text;
  }

  public finish(options?: { durably: boolean }): RowFile {
    this.writer?.finish(options);
    this.close();
    return new RowFile(this.path, this.count);
  }

  public discard(): void {
    this.close();
    rmSync(this.path, { force: true });
  }

  public close(): void {
    this.writer?.close();
    this.writer = undefined;
  }
}

/** Writes the rows that `fill` appends, as they were typed. */
export async function writeRowFile(
  path: string,
  columns: number,
  fill: (append: RowWriter['append']) => Promise<void>,
): Promise<RowFile> {
  const writer = new RowWriter(path, columns);
  try {
    await fill((cells, line) => writer.append(cells, line));
    return writer.finish({ durably: true });
  } finally {
    writer.close();
  }
}

/** A step's rows as they were read, numbered from 0. The run needs the user's file no longer. */
export class RowFile {
  private descriptor?: number;
  private offsets?: LineOffsets;
  private readonly cursor = new RowCursor();
  /** The rows that `at` read last. */
  private window = { first: 0, end: 0, bytes: Buffer.alloc(0) };

  public constructor(
    public readonly path: string,
    public readonly count: number,
  ) {}

  /** Visits the rows that `isWanted`, in order, and lets the event loop turn meanwhile. */
  public async scan(
    visit: (cells: string[], row: number, line: number) => void,
    isWanted: (row: number) => boolean = () => true,
  ): Promise<void> {
    let row = 0;
    for (const block of this.blocks()) {
      for (const cursor of cursorsIn(block)) {
        for (; !cursor.isAtEnd; row++) {
          if (isWanted(row)) visit(cursor.read(), row, cursor.number);
          else cursor.skip();
        }
      }
      await nextTurn();
    }
    if (row !== this.count) throw new Error(`${this.path} holds ${row} rows instead of ${this.count}.`);
  }

  /** The same, for a caller that cannot wait. */
  public *each(isWanted: (row: number) => boolean): Generator<StoredRow> {
    let row = 0;
    for (const block of this.blocks()) {
      for (const cursor of cursorsIn(block)) {
        for (; !cursor.isAtEnd; row++) {
          if (isWanted(row)) yield new StoredRow(row, cursor.read(), cursor.number);
          else cursor.skip();
        }
      }
    }
  }

  public at(row: number): StoredRow {
    const offsets = (this.offsets ??= this.findOffsets());
    if (row < this.window.first || row >= this.window.end) {
      const isNext = row >= this.window.end && row < this.window.end + ROWS_AHEAD;
      const end = Math.min(row + (isNext ? ROWS_AHEAD : 1), this.count);
      const length = offsets.startOf(end) - offsets.startOf(row);
      const bytes = length <= this.window.bytes.length ? this.window.bytes : Buffer.allocUnsafe(length);
      readExactly(this.open(), bytes, 0, length, offsets.startOf(row));
      this.window = { first: row, end, bytes };
    }
    const start = offsets.startOf(row) - offsets.startOf(this.window.first);
    const cursor = this.cursor.open(this.window.bytes.toString('utf8', start, start + offsets.lengthOf(row)));
    return new StoredRow(row, cursor.read(), cursor.number);
  }

  public isAscii(): boolean {
    return this.blocks().every((block) => isAscii(block));
  }

  public close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = this.offsets = undefined;
  }

  public remove(): void {
    this.close();
    rmSync(this.path, { force: true });
  }

  private open(): number {
    return (this.descriptor ??= openSync(this.path, 'r'));
  }

  private findOffsets(): LineOffsets {
    const offsets = new LineOffsets(this.count);
    let [row, position] = [0, 0];
    for (const block of this.blocks()) {
      for (let start = 0; start < block.length; start = block.indexOf(ROW_END_BYTE, start) + 1) {
        offsets.mark(row++, position + start);
      }
      position += block.length;
    }
    offsets.mark(row, position);
    return offsets;
  }

  /** The file in pieces that end with a whole row. Each is valid until the next. */
  private *blocks(): Generator<Buffer> {
    let buffer = Buffer.allocUnsafe(BUFFER_BYTES);
    for (let position = 0; ;) {
      const read = readSync(this.open(), buffer, 0, buffer.length, position);
      const whole = buffer.subarray(0, read).lastIndexOf(ROW_END_BYTE) + 1;
      if (whole > 0) yield buffer.subarray(0, whole);
      else if (read < buffer.length) return;
      else buffer = Buffer.allocUnsafe(buffer.length * 2);
      position += whole;
    }
  }
}

function* cursorsIn(block: Buffer): Generator<RowCursor> {
  const cursor = new RowCursor();
  for (let start = 0, end; start < block.length; start = end) {
    end = block.indexOf(ROW_END_BYTE, Math.min(start + TEXT_BYTES, block.length - 1)) + 1;
    yield cursor.open(block.toString('utf8', start, end));
  }
}
