import { accessSync, constants, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, extname, isAbsolute, relative, resolve, sep } from 'node:path';
import { Messages } from '@salesforce/core';
import { BadCell } from '../../mapping/values/badCell.js';
import type { Field } from '../../salesforce/describe.js';
import { FILE_OBJECTS } from '../../salesforce/files.js';
import { digestOfFile } from '../../store/fileDigest.js';
import { ZIP_LIMITS, zipBatch } from '../../transport/bulk1/zipBatch.js';
import type { Pass } from './pass.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');
const fileMessages = Messages.loadMessages('sf-plugin-bulkload', 'files');

export const holdsFile = (field: Field): boolean => field.type === 'base64';

type OnDisk = { path: string; bytes: number };

/** How a file travels. Any but a stored one fills its batch. */
type Way = 'stored' | 'compressed' | 'upload';

type Attached = OnDisk & { name: string; way: Way };

/** Room for a file's two zip headers, and for the rows' own file beside one that fills its batch. */
const ZIP_OVERHEAD = { file: 200, batch: 20_000 };
const MOST_ZIPPED_BYTES = ZIP_LIMITS.zippedBytes - ZIP_OVERHEAD.batch;

/** The files that a round's rows name. Each is read only while its batch is built. */
export class Attachments {
  private readonly byValue = new Map<string, Attached>();
  private readonly byRow = new Map<number, Attached[]>();

  public constructor(private readonly pass: Pass) {}

  /** Checks the file that a cell names, which must lie in the loaded file's folder, and gives the value that stands for it. */
  public readonly resolve = (cell: string): string | BadCell => {
    const file = locateFile(dirname(this.pass.rows.step.file), cell.trim());
    if (file instanceof BadCell) return file;
    const way = this.wayOf(file);
    if (way instanceof BadCell) return way;
    const name = `${this.byValue.size}${extname(file.path)
      .replace(/[^\w.]/g, '')
      .slice(0, 10)}`;
    this.byValue.set(`#${name}`, { ...file, name, way });
    return `#${name}`;
  };

  public attach(row: number, fileValues: string[]): void {
    this.byRow.set(
      row,
      fileValues.flatMap((value) => this.byValue.get(value) ?? []),
    );
  }

  /** What a line counts for. The least makes the limit on bytes keep the limit on files too. */
  public bytesOf(row: number, lineBytes: number): number {
    const files = this.byRow.get(row) ?? [];
    const bytes = files.reduce(
      (sum, file) => sum + (file.way === 'stored' ? file.bytes + ZIP_OVERHEAD.file : ZIP_LIMITS.zippedBytes),
      lineBytes,
    );
    return Math.max(
      bytes + ZIP_OVERHEAD.file,
      Math.ceil((ZIP_LIMITS.zippedBytes / (ZIP_LIMITS.files - 1)) * files.length),
    );
  }

  public zip(csv: Buffer, rows: Uint32Array): Buffer {
    const files = [...rows].flatMap((row) => this.byRow.get(row) ?? []);
    return zipBatch(
      csv,
      files.map(({ name, path, way }) => ({ name, content: readFileSync(path), compress: way === 'compressed' })),
    );
  }

  /** The file of a batch that goes as an upload. */
  public uploadOf(rows: Uint32Array): OnDisk | undefined {
    const [file] = this.byRow.get(rows[0]) ?? [];
    return rows.length === 1 && file?.way === 'upload' ? { path: file.path, bytes: file.bytes } : undefined;
  }

  /** Zips take far fewer API calls, so a file is uploaded only where it would be alone in its batch. */
  private wayOf(file: OnDisk): Way | BadCell {
    const { operation, rows } = this.pass;
    const canUpload = operation === 'insert' && rows.object.name in FILE_OBJECTS;
    if (file.bytes <= MOST_ZIPPED_BYTES) return canUpload && rows.step.batchSize === 1 ? 'upload' : 'stored';
    if (!canUpload)
      return fitsCompressed(file) ? 'compressed' : refuse('fileTooLarge', [(file.bytes / 1e6).toFixed(1)]);
    const { mostBytes } = FILE_OBJECTS[rows.object.name];
    if (file.bytes <= mostBytes) return 'upload';
    const sizes = [file.bytes, mostBytes].map((bytes) => Math.ceil(bytes / 2 ** 20));
    return new BadCell('FILE_NOT_LOADED', fileMessages.getMessage('row.tooLarge', sizes));
  }
}

const refuse = (reason: string, tokens: Array<string | number> = []): BadCell =>
  new BadCell('FILE_NOT_LOADED', messages.getMessage(`row.${reason}`, tokens));

/** The file that a path names, unless it leads out of `folder`. */
export function locateFile(folder: string, given: string): OnDisk | BadCell {
  // Salesforce's own form starts with "#", and a file written on Windows has backslashes.
  const spellings = [given, given.replace(/^#/, '').replaceAll('\\', '/')].map((each) => resolve(folder, each));
  const named = spellings.find(existsSync) ?? spellings[1];
  if (!existsSync(named)) return refuse(isInside(folder, named) ? 'noFile' : 'fileOutside');
  try {
    const path = realpathSync(named);
    if (!isInside(realpathSync(folder), path)) return refuse('fileOutside');
    const stats = statSync(path);
    if (!stats.isFile()) return refuse('noFile');
    accessSync(path, constants.R_OK);
    return { path, bytes: stats.size };
  } catch (error) {
    return refuse('unreadableFile', [(error as NodeJS.ErrnoException).code ?? (error as Error).message]);
  }
}

function fitsCompressed({ path, bytes }: OnDisk): boolean {
  if (bytes > ZIP_LIMITS.unzippedBytes - ZIP_OVERHEAD.batch) return false;
  const zip = zipBatch(Buffer.alloc(0), [{ name: 'file', content: readFileSync(path), compress: true }]);
  return zip.length <= MOST_ZIPPED_BYTES;
}

/** Equal for cells that name files of the same content. */
export function contentKeyOf(folder: string, cell: string): string {
  const file = locateFile(folder, cell.trim());
  return file instanceof BadCell ? cell : digestOfFile(file.path);
}

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
