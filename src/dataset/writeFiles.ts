import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { downloadFiles, fileNameOf } from '../migration/files/downloadFiles.js';
import type { Files, StoredFile } from '../migration/files/findFiles.js';
import { messages } from '../migration/files/messages.js';
import { count } from '../model/text.js';
import { csvLine } from '../salesforce/csv.js';
import { escapeFormula } from '../source/formulaEscape.js';
import { removeFolder, scratchFolder } from '../store/folders.js';
import type { Output } from '../store/outputSet.js';
import { FILE_COLUMNS, FILE_FOLDER, FILE_LIST, type FileRow } from './fileList.js';
import type { ReadOrg } from './readOrg.js';

type Destination = { folder: string; open(path: string): Output };

const NAMED_BY_EXPORT = /^(068|00P)\w{15}$/;

/** Writes the files and their list, and gives what the user is to know. */
export async function writeFiles(read: ReadOrg, files: Files, to: Destination): Promise<string[]> {
  const [all, scratch] = [[...files.documents, ...files.attachments], scratchFolder()];
  const written = new Set<StoredFile>();
  try {
    const notes = await downloadFiles(read.source.client, all, scratch);
    for (const file of all.filter((each) => existsSync(join(scratch, fileNameOf(each))))) {
      const output = to.open(join(to.folder, FILE_FOLDER, fileNameOf(file)));
      for await (const chunk of createReadStream(join(scratch, fileNameOf(file)))) output.writeBytes(chunk as Buffer);
      output.finish();
      written.add(file);
    }
    const lines = rowsOf(read, files, written).map((row) =>
      csvLine(FILE_COLUMNS.map((column) => escapeFormula(row[column] ?? ''))),
    );
    to.open(join(to.folder, FILE_LIST)).write(csvLine(FILE_COLUMNS) + lines.sort().join(''));
    return [messages.getMessage('note.exported', [count(written.size), FILE_LIST]), ...notes];
  } finally {
    removeFolder(scratch);
  }
}

function rowsOf({ subset }: ReadOrg, files: Files, written: Set<StoredFile>): Array<Partial<FileRow>> {
  const rowOf = (file: StoredFile, record: string): Partial<FileRow> => ({
    Object: file.object,
    Path: `${FILE_FOLDER}/${fileNameOf(file)}`,
    Title: file.values[0],
    [file.object === 'Attachment' ? 'ContentType' : 'FileName']: file.values[1],
    Description: file.values[2],
    RecordObject: subset.find(record)?.object,
    RecordKey: record,
  });
  const isWritten = (file: StoredFile): boolean => written.has(file);
  return [
    ...files.documents.filter(isWritten).flatMap((file) =>
      file.links.map(({ record, shareType, visibility }) => ({
        ...rowOf(file, record),
        Key: file.documentId,
        ShareType: shareType,
        Visibility: visibility,
      })),
    ),
    ...files.attachments.filter(isWritten).map((file) => ({ ...rowOf(file, file.record), Key: file.id })),
  ];
}

/** What an earlier export wrote of files that this one lacks. */
export function staleFilesOf(folder: string, files: Files | undefined): string[] {
  const own = join(folder, FILE_FOLDER);
  const kept = new Set(files && [...files.documents, ...files.attachments].map(fileNameOf));
  const stale = (existsSync(own) ? readdirSync(own) : []).filter(
    (name) => NAMED_BY_EXPORT.test(name) && !kept.has(name),
  );
  return [...stale.map((name) => join(own, name)), ...(files ? [] : [join(folder, FILE_LIST)])];
}
