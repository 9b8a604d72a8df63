/**
 * A row as a reader finds it, be it a title, the header, data or a blank. It is a class because V8 may decide that
 * the objects of a literal live long, and then keeps every row until a full collection.
 */
export class SourceRecord {
  public afterBlank = false;

  public constructor(
    public readonly cells: string[],
    public readonly line: number,
  ) {}
}

/** Records come a few hundred at a time, since awaiting each would cost more than reading it. */
export type RecordPieces = AsyncIterable<SourceRecord[]>;

// Ctrl-Z ends the files of some old databases, and a code fence a table that was copied from a chat.
const isBlank = (cell: string): boolean => cell.trim() === '' || cell === '\x1a' || cell === '```';

/** Gives a filter that drops blank records, and marks the record that follows one. */
export function blankFilter(): (record: SourceRecord) => boolean {
  let afterBlank = false;
  return (record) => {
    record.afterBlank = afterBlank;
    afterBlank = record.cells.every(isBlank);
    return !afterBlank;
  };
}
