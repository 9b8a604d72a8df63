import { BATCH_LIMITS } from '../../transport/bulkApi.js';
import { csvLine } from '../../salesforce/csv.js';
import type { Manifest } from '../../store/journal.js';
import { WireFile } from '../../store/wireFile.js';
import { type Attachments, holdsFile } from './attachments.js';
import type { Slot } from './lineMaker.js';
import type { Pass } from './pass.js';

/** For the zip's own headers. */
const ZIP_RESERVE = 1000;

/** The lines of a round, from which any batch can be built. A preview has no `wirePath`, and keeps only their size. */
export class Lines {
  /** Of all lines, and the most that one batch may hold beside its header. */
  public readonly bytes: { all: number; batch: number };

  private readonly header: string;
  private readonly wire?: WireFile;
  private readonly filePlaces: number[];
  private readonly carried = new Map<number, number[]>();
  private readonly unlinked: Uint8Array;
  private count = 0;
  private textLength = 0;

  public constructor(
    private readonly pass: Pass,
    slots: Slot[],
    private readonly attachments: Attachments | undefined,
    wirePath: string | undefined,
  ) {
    this.header = csvLine(slots.map(({ name }) => name));
    this.bytes = {
      all: 0,
      batch: BATCH_LIMITS.bytes - Buffer.byteLength(this.header) - (attachments ? ZIP_RESERVE : 0),
    };
    this.wire = wirePath === undefined ? undefined : new WireFile(wirePath, pass.rows.count);
    this.filePlaces = [...slots.keys()].filter((place) => holdsFile(slots[place].field));
    this.unlinked = new Uint8Array(pass.rows.count);
  }

  /** Rows come in rising order. `carried` is given for a record that the file names more than once. */
  public add(row: number, values: string[], isUnlinked: boolean, carried?: number[]): void {
    this.count++;
    if (this.wire) this.wire.append(row, csvLine(values));
    else for (const value of values) this.textLength += value.length + 1;
    if (isUnlinked) this.unlinked[row] = 1;
    if (carried) this.carried.set(row, carried);
    this.attachments?.attach(
      row,
      this.filePlaces.map((place) => values[place]),
    );
  }

  public seal(rows: Uint32Array): void {
    this.wire?.seal();
    for (const row of rows) this.bytes.all += this.bytesOf(row);
  }

  public readonly bytesOf = (row: number): number => {
    const bytes = this.wire ? this.wire.bytesOf(row) : this.textLength / this.count;
    return this.attachments ? Math.min(this.attachments.bytesOf(row, bytes), this.bytes.batch) : bytes;
  };

  public bodyOf(rows: number[]): Buffer {
    const csv = (this.wire as WireFile).join(this.header, rows);
    return this.attachments?.zip(csv, rows) ?? csv;
  }

  public manifestOf(rows: number[]): Manifest {
    const merged =
      this.carried.size === 0
        ? []
        : rows.filter((row) => this.carried.has(row)).map((row) => [row, this.carried.get(row)] as const);
    return {
      rows,
      merged: Object.fromEntries(merged),
      unlinked: rows.filter((row) => this.unlinked[row]),
      isLinking: this.pass.isLinking,
    };
  }

  public dispose(): void {
    this.wire?.remove();
  }
}
