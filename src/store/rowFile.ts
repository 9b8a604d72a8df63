import { isAscii } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { FileWriter, LineOffsets, readExactly } from './lineFile.js';

const BUFFER_BYTES = 1 << 20;

// ASCII's own separators, which text hardly ever holds. Splitting on them is four times as fast as parsing JSON.
const [ESCAPE, ROW_END, CELL_END] = ['\x1d', '\x1e', '\x1f'];
const ROW_END_BYTE = ROW_END.charCodeAt(0);
const SPECIAL = new RegExp(`[${ESCAPE}${ROW_END}${CELL_END}]`, 'g');
const PLAIN_CELL = `[^${ESCAPE}${ROW_END}${CELL_END}]*`;
const ESCAPED = new RegExp(`${ESCAPE}(\\d\\d)`, 'g');

/** `line` is where the row starts in the user's file. */
export type StoredRow = { cells: string[]; line: number };

/** Writes a row file: for each row the cells as typed, and then its line number. `append` gives the cells' text. */
export async function writeRowFile(
  path: string,
  columns: number,
  fill: (append: (cells: string[], line: number) => string) => Promise<void>,
): Promise<RowFile> {
  const writer = new FileWriter(path);
  const plainRow = new RegExp(`^(?:${PLAIN_CELL}${CELL_END}){${columns - 1}}${PLAIN_CELL}$`);
  let count = 0;
  try {
    await fill((cells, line) => {
      let text = cells.join(CELL_END);
      if (!plainRow.test(text)) text = cells.map(escape).join(CELL_END);
      writer.write(text + CELL_END + line + ROW_END);
      count++;
      return text;
    });
    writer.finish({ durably: true });
  } finally {
    writer.close();
  }
  return new RowFile(path, count);
}

/** A step's rows as they were read, numbered from 0. The run needs the user's file no longer. */
export class RowFile {
  private descriptor?: number;
  private offsets?: LineOffsets;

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
      for (let start = 0; start < block.length; row++) {
        const end = block.indexOf(ROW_END_BYTE, start) + 1;
        if (isWanted(row)) {
          const { cells, line } = parse(block, start, end);
          visit(cells, row, line);
        }
        start = end;
      }
      await nextTurn();
    }
    if (row !== this.count) throw new Error(`${this.path} holds ${row} rows instead of ${this.count}.`);
  }

  /** The same, for a caller that cannot wait. */
  public *each(isWanted: (row: number) => boolean): Generator<StoredRow> {
    let row = 0;
    for (const block of this.blocks()) {
      for (let start = 0, end; start < block.length; row++, start = end) {
        end = block.indexOf(ROW_END_BYTE, start) + 1;
        if (isWanted(row)) yield parse(block, start, end);
      }
    }
  }

  public at(row: number): StoredRow {
    this.offsets ??= this.findOffsets();
    const bytes = Buffer.allocUnsafe(this.offsets.lengthOf(row));
    readExactly(this.open(), bytes, 0, bytes.length, this.offsets.startOf(row));
    return parse(bytes, 0, bytes.length);
  }

  public isAscii(): boolean {
    return this.blocks().every((block) => isAscii(block));
  }

  public close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = this.offsets = undefined;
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

const escape = (cell: string): string => cell.replace(SPECIAL, (character) => ESCAPE + character.charCodeAt(0));

const unescape = (cell: string): string => cell.replace(ESCAPED, (_, code) => String.fromCharCode(Number(code)));

function parse(bytes: Buffer, start: number, end: number): StoredRow {
  const text = bytes.toString('utf8', start, end - 1);
  const cells = text.split(CELL_END);
  const line = Number(cells.pop());
  return { line, cells: text.includes(ESCAPE) ? cells.map(unescape) : cells };
}
