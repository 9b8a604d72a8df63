import { RowWriter } from './rowFile.js';

/**
 * What one round read before it sent anything. The file has an entry for each row: its record's Id, or '' if no live
 * record matched, and a cell for each field. No entry is ever replaced: a row that is prepared again gets another, and
 * the outcomes tell which of them came just before a write.
 */
export type OldValues = {
  step: number;
  fileName: string;
  count: number;
  fields: string[];
  /** The number of the last commit of outcomes before the round's first batch. */
  afterCommit: number;
};

const [NOT_SENT, UNREADABLE, KEPT] = ['', '?', '='];

export const oldCell = (isSent: boolean, old: string | undefined): string =>
  !isSent ? NOT_SENT : old === undefined ? UNREADABLE : KEPT + old;

export const wasSent = (cell: string): boolean => cell !== NOT_SENT;

export const oldValueIn = (cell: string): string | undefined => (cell.startsWith(KEPT) ? cell.slice(1) : undefined);

/** Writes one round's old values. They count only once `register` has heard of them. */
export class OldValueFile {
  private readonly writer: RowWriter;

  public constructor(
    path: string,
    fields: number,
    private readonly register: (count: number) => void,
  ) {
    this.writer = new RowWriter(path, fields + 1);
  }

  public append(row: number, cells: string[]): void {
    this.writer.append(cells, row);
  }

  /** Once this returns, the values survive a power cut. */
  public seal(): void {
    if (this.writer.count === 0) return this.discard();
    this.register(this.writer.finish({ durably: true }).count);
  }

  public discard(): void {
    this.writer.discard();
  }
}
