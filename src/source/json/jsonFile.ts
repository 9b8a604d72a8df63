import { quoted } from '../../model/quoted.js';
import type { TextFile } from '../csvText.js';
import { sourceMessages as messages } from '../messages.js';
import { type RecordPieces, SourceRecord } from '../sourceRecord.js';
import { openTable, type Table, type TableOptions } from '../table.js';
import { MOST_COLUMNS } from '../tableShape.js';
import { flatten } from './flatten.js';
import { cellOf } from './jsonCell.js';
import { isObject, type JsonRecord, jsonRecords } from './jsonRecords.js';

/** Reads the whole file, since any record may bring a new column. */
export async function openJsonFile(file: TextFile, options: TableOptions): Promise<Table> {
  const { header, isQuoted } = await findColumns(file);
  const places = new Map(header.map((column, place) => [column, place]));
  const recordOf = (record: JsonRecord): SourceRecord => {
    const cells = header.map(() => '');
    flatten(record, file.path, (column, value) => {
      const place = places.get(column);
      if (place === undefined) return;
      if (cells[place] !== '') throw messages.createError('error.jsonRepeatedKey', [file.path, record.line]);
      cells[place] = cellOf(value) ?? '';
    });
    return new SourceRecord(cells, record.line);
  };
  async function* records(): RecordPieces {
    yield [new SourceRecord(header, 0)];
    for await (const piece of jsonRecords(file)) yield piece.map(recordOf);
  }
  return { ...(await openTable({ name: file.path, records }, options)), isQuoted };
}

async function findColumns(file: TextFile): Promise<{ header: string[]; isQuoted: boolean }> {
  const hasValue = new Map<string, boolean>();
  // As `export` writes it.
  let isAllText = true;
  const note = (column: string, value: unknown): void => {
    isAllText &&= typeof value === 'string';
    if (hasValue.get(column)) return;
    hasValue.set(column, value !== null && value !== undefined);
    if (hasValue.size > MOST_COLUMNS) throw messages.createError('error.tooManyKeys', [file.path, quoted(column)]);
  };
  let isFromOrg = true;
  for await (const piece of jsonRecords(file)) {
    for (const record of piece) {
      flatten(record, file.path, note);
      const { attributes } = record.value;
      isFromOrg &&= isObject(attributes) && 'url' in attributes;
    }
  }
  const columns = [...hasValue.keys()];
  // A null that is an object in other records is a missing parent or address, and no column of its own.
  const isParent = (name: string): boolean =>
    columns.some((column) => column.startsWith(`${name}.`)) ||
    (isFromOrg && (/(?:__r|^(?:Billing|Shipping|Mailing|Other)?Address)$/.test(name) || hasValue.has(`${name}Id`)));
  const header = columns.filter((column) => hasValue.get(column) || !isParent(column));
  if (header.length === 0) throw messages.createError('error.emptyFile', [file.path]);
  return { header, isQuoted: isFromOrg || isAllText };
}
