import type { Allocate } from '../../model/reusedBuffer.js';
import { csvLine, parseCsv } from '../../salesforce/csv.js';
import type { Manifest } from '../../store/journal.js';
import { BATCH_LIMITS } from '../../transport/bulkApi.js';
import { fieldsOfLine } from '../../transport/jsonRecord.js';
import type { Upload } from '../../transport/transport.js';
import { type Attachments, holdsFile } from './attachments.js';
import type { Pass } from './pass.js';
import type { RoundStage, Line } from './roundStage.js';
import type { Slot } from './slots.js';

/** For the zip's own headers. */
const ZIP_RESERVE = 1000;

/** Where a round's lines wait. */
export type LineKeeper = {
  /** Rows come in rising order. */
  append(row: number, values: string[]): void;
  seal(): void;
  gather?(keys: Int32Array[]): void;
  bytesOf(row: number): number;
  join(header: string, rows: Uint32Array, allocate?: Allocate): Buffer;
  remove(): void;
};

/** The lines of a round, from which any batch can be built. As the last stage, it keeps each line that it takes. */
export class Lines implements RoundStage {
  /** Of all lines, and the most that one batch may hold beside its header. */
  public readonly bytes: { all: number; batch: number };

  private readonly header: string;
  private readonly filePlaces: number[];
  private readonly carried = new Map<number, number[]>();
  private readonly unlinked: Uint8Array;

  public constructor(
    private readonly pass: Pass,
    private readonly slots: Slot[],
    private readonly attachments: Attachments | undefined,
    private readonly kept: LineKeeper,
  ) {
    this.header = csvLine(slots.map(({ name }) => name));
    this.bytes = {
      all: 0,
      batch: BATCH_LIMITS.bytes - Buffer.byteLength(this.header) - (attachments ? ZIP_RESERVE : 0),
    };
    this.filePlaces = [...slots.keys()].filter((place) => holdsFile(slots[place].field));
    this.unlinked = new Uint8Array(pass.rows.count);
  }

  public take({ row, values, isUnlinked, carried }: Line): boolean {
    this.kept.append(row, values);
    if (isUnlinked) this.unlinked[row] = 1;
    if (carried) this.carried.set(row, carried);
    this.attachments?.attach(
      row,
      this.filePlaces.map((place) => values[place]),
    );
    return true;
  }

  public seal(rows: Uint32Array): void {
    this.kept.seal();
    for (const row of rows) this.bytes.all += this.bytesOf(row);
  }

  /** Keeps together the lines that will share a batch, since they have the same lock keys. */
  public gather(keys: Int32Array[]): void {
    if (!this.pass.rows.step.serial) this.kept.gather?.(keys);
  }

  public readonly bytesOf = (row: number): number => {
    const bytes = this.kept.bytesOf(row);
    return this.attachments ? Math.min(this.attachments.bytesOf(row, bytes), this.bytes.batch) : bytes;
  };

  public bodyOf(rows: Uint32Array, allocate?: Allocate): Buffer {
    const csv = this.kept.join(this.header, rows, allocate);
    return this.attachments?.zip(csv, rows) ?? csv;
  }

  public uploadOf(rows: Uint32Array): Upload | undefined {
    const file = this.attachments?.uploadOf(rows);
    if (!file) return undefined;
    const [, values] = parseCsv(this.kept.join(this.header, rows));
    const field = this.slots[this.filePlaces[0]].field.name;
    return { fields: fieldsOfLine(this.slots, values), file: { ...file, field } };
  }

  public manifestOf(rows: Uint32Array): Manifest {
    const merged = this.carried.size === 0 ? [] : rows.filter((row) => this.carried.has(row));
    return {
      rows,
      merged: Object.fromEntries(Array.from(merged, (row) => [row, this.carried.get(row)])),
      unlinked: [...rows.filter((row) => this.unlinked[row])],
      isLinking: this.pass.isLinking,
    };
  }

  public dispose(): void {
    this.kept.remove();
  }
}
