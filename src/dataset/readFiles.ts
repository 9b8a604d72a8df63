import { basename, dirname } from 'node:path';
import { columnIndex } from '../mapping/columns/mapping.js';
import { BadCell } from '../mapping/values/badCell.js';
import type { Attachment, Document, Files } from '../migration/files/findFiles.js';
import { messages } from '../migration/files/messages.js';
import { quoted } from '../model/quoted.js';
import { locateFile } from '../rows/rounds/attachments.js';
import { FILE_OBJECTS } from '../salesforce/files.js';
import { openCsvFile } from '../source/csvFile.js';
import { unescapeFormula } from '../source/formulaEscape.js';
import type { Subset } from '../store/subset.js';
import { checksumOfFile } from '../transport/upload/uploadCall.js';
import { FILE_COLUMNS, type FileRow } from './fileList.js';
import { keyedId } from './recordIds.js';

/** The files that `list` gives to the subset's records. A file that is there several times under one key is shared. */
export async function readFiles(list: string, subset: Subset): Promise<Files> {
  const [documents, attachments] = [new Map<string, Document>(), new Map<string, Attachment>()];
  for (const { row, line } of await rowsIn(list)) {
    const fault = (column: keyof FileRow, reason: string): Error =>
      messages.createError('error.badRow', [list, line, column, quoted(row[column]), reason]);
    const { Object: object, Title, FileName, ContentType, Description } = row;
    if (!Object.hasOwn(FILE_OBJECTS, object)) throw fault('Object', messages.getMessage('info.notAFileObject'));
    const record = keyedId(row.RecordObject, row.RecordKey.trim());
    if (!subset.find(record)?.isCopied) throw fault('RecordKey', messages.getMessage('info.noRecord'));
    const file = locateFile(dirname(list), row.Path.trim());
    if (file instanceof BadCell) throw fault('Path', file.reason);

    const id = keyedId(object, row.Key || (object === 'Attachment' ? `${row.Path} ${record}` : row.Path));
    const earlier = documents.get(id);
    if (
      attachments.has(id) ||
      (earlier && (earlier.path !== file.path || earlier.links.some((link) => link.record === record)))
    )
      throw fault('Key', messages.getMessage('info.repeatedKey'));
    const stored = { ...file, object, id, checksum: earlier?.checksum ?? (await checksumOfFile(file.path)) };
    const name = FileName || basename(file.path);
    if (object === 'Attachment') {
      attachments.set(id, { ...stored, record, values: [Title || name, ContentType, Description] });
      continue;
    }
    const document = earlier ?? { ...stored, documentId: id, values: [Title || name, name, Description], links: [] };
    document.links.push({ id: `${id} ${record}`, record, shareType: row.ShareType || 'V', visibility: row.Visibility });
    documents.set(id, document);
  }
  return { documents: [...documents.values()], attachments: [...attachments.values()] };
}

async function rowsIn(list: string): Promise<Array<{ row: FileRow; line: number }>> {
  const table = await openCsvFile(list);
  const rows: Array<{ row: FileRow; line: number }> = [];
  await table.read((cells, line) => {
    const entries = FILE_COLUMNS.map((column) => [
      column,
      unescapeFormula(cells[columnIndex(table.header, column)] ?? ''),
    ]);
    rows.push({ row: Object.fromEntries(entries) as FileRow, line });
  });
  return rows;
}
