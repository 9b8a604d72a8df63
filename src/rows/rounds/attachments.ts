import { hash } from 'node:crypto';
import { accessSync, constants, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { extname, isAbsolute, relative, resolve, sep } from 'node:path';
import { Messages } from '@salesforce/core';
import { BadCell } from '../../mapping/values/badCell.js';
import type { Field } from '../../salesforce/describe.js';
import { ZIP_LIMITS, zipBatch } from '../../transport/bulk1/zipBatch.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

export const holdsFile = (field: Field): boolean => field.type === 'base64';

type Attached = { name: string; path: string; zippedBytes: number; compress: boolean };

/** Room for a file's two zip headers, and for the rows' own file beside one that fills its batch. */
const ZIP_OVERHEAD = { file: 200, batch: 20_000 };
const MOST_ZIPPED_BYTES = ZIP_LIMITS.zippedBytes - ZIP_OVERHEAD.batch;

/** The files that a round's rows name. Each is read only while its batch is built. */
export class Attachments {
  private readonly byValue = new Map<string, Attached>();
  private readonly byRow = new Map<number, Attached[]>();

  /** `folder` holds the CSV file, and no path may lead out of it. */
  public constructor(private readonly folder: string) {}

  /** Checks the file that a cell names, and gives the value that stands for it in a batch. */
  public readonly resolve = (cell: string): string | BadCell => {
    const file = inspect(this.folder, cell.trim());
    if (file instanceof BadCell) return file;
    const name = `${this.byValue.size}${extname(file.path)
      .replace(/[^\w.]/g, '')
      .slice(0, 10)}`;
    this.byValue.set(`#${name}`, { ...file, name });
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
      (sum, file) => sum + (file.compress ? ZIP_LIMITS.zippedBytes : file.zippedBytes + ZIP_OVERHEAD.file),
      lineBytes,
    );
    return Math.max(
      bytes + ZIP_OVERHEAD.file,
      Math.ceil((ZIP_LIMITS.zippedBytes / (ZIP_LIMITS.files - 1)) * files.length),
    );
  }

  public zip(csv: Buffer, rows: number[]): Buffer {
    const files = rows.flatMap((row) => this.byRow.get(row) ?? []);
    return zipBatch(
      csv,
      files.map(({ name, path, compress }) => ({ name, content: readFileSync(path), compress })),
    );
  }
}

function inspect(folder: string, given: string): Omit<Attached, 'name'> | BadCell {
  const refuse = (reason: string, tokens: Array<string | number> = []): BadCell =>
    new BadCell('FILE_NOT_LOADED', messages.getMessage(`row.${reason}`, tokens));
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
    if (stats.size <= MOST_ZIPPED_BYTES) return { path, zippedBytes: stats.size, compress: false };

    const fitsUnzipped = stats.size <= ZIP_LIMITS.unzippedBytes - ZIP_OVERHEAD.batch;
    const zippedBytes = fitsUnzipped
      ? zipBatch(Buffer.alloc(0), [{ name: 'file', content: readFileSync(path), compress: true }]).length
      : Infinity;
    return zippedBytes <= MOST_ZIPPED_BYTES
      ? { path, zippedBytes, compress: true }
      : refuse('fileTooLarge', [(stats.size / 1e6).toFixed(1)]);
  } catch (error) {
    return refuse('unreadableFile', [(error as NodeJS.ErrnoException).code ?? (error as Error).message]);
  }
}

/** Equal for cells that name files of the same content. */
export function contentKeyOf(folder: string, cell: string): string {
  const file = inspect(folder, cell.trim());
  return file instanceof BadCell ? cell : hash('sha256', readFileSync(file.path));
}

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
