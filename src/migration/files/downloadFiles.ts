import { createHash } from 'node:crypto';
import {
  constants,
  copyFileSync,
  createWriteStream,
  existsSync,
  mkdirSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';
import { LostReply, OrgRefusal } from '../../model/errors.js';
import type { OrgClient } from '../../salesforce/client.js';
import { contentPath, FILE_OBJECTS } from '../../salesforce/files.js';
import { renamePatiently } from '../../store/windowsFiles.js';
import type { StoredFile } from './findFiles.js';
import { messages } from './messages.js';

const DOWNLOADS_AT_ONCE = 4;
const MOST_DAMAGED_COPIES = 3;

/** Only the Id or the checksum names a file on disk, never its title. Ids of 18 characters differ even where case does not count. */
export const fileNameOf = ({ id, path, checksum = id }: StoredFile): string =>
  (path ? checksum : id).replace(/\W/g, '_');

/** For a run that sends nothing, so that none is downloaded. Only one that is too large keeps its size, for its row to fail. */
export function writeBlankFiles(files: StoredFile[], folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const file of files) {
    const path = join(folder, fileNameOf(file));
    writeFileSync(path, '');
    if (file.bytes > FILE_OBJECTS[file.object].mostBytes) truncateSync(path, file.bytes);
  }
}

/** Brings the files that `folder` lacks. Gives a note for each that the source does not hand over intact. */
export async function downloadFiles(client: OrgClient, files: StoredFile[], folder: string): Promise<string[]> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const notes: string[] = [];
  let failure: Error | undefined;
  await pLimit(DOWNLOADS_AT_ONCE).map(files, async (file) => {
    const path = join(folder, fileNameOf(file));
    if (failure || existsSync(path)) return;
    await download(client, file, path).catch((error: Error) => {
      rmSync(`${path}.part`, { force: true });
      if (!(error instanceof OrgRefusal)) failure ??= error;
      else notes.push(messages.getMessage('note.notDownloaded', [file.values[0], file.id, error.reason]));
    });
  });
  if (failure) throw failure;
  return notes;
}

/** The file gets its name only once it is whole. */
async function download(client: OrgClient, file: StoredFile, path: string): Promise<void> {
  if (file.path) {
    copyFileSync(file.path, `${path}.part`, constants.COPYFILE_FICLONE);
    return renamePatiently(`${path}.part`, path);
  }
  let damaged = 0;
  await client.send({ path: contentPath(client, file.object, file.id), isFile: true, slow: true }, async ({ body }) => {
    const [md5, part] = [createHash('md5'), createWriteStream(`${path}.part`, { mode: 0o600, flush: true })];
    await pipeline(
      body.on('data', (chunk: Buffer) => md5.update(chunk)),
      part,
    );
    if (file.checksum ? md5.digest('hex') === file.checksum : part.bytesWritten === file.bytes) return;
    const reason = messages.getMessage('info.damaged');
    throw ++damaged < MOST_DAMAGED_COPIES ? new LostReply(reason) : new OrgRefusal(200, 'DAMAGED', reason);
  });
  renamePatiently(`${path}.part`, path);
}
