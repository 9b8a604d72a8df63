import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { resultFileName } from '../model/resultFile.js';
import { OWNER_ONLY } from '../store/database.js';
import { removeFolder, scratchFolder } from '../store/folders.js';
import { FileWriter } from '../store/lineFile.js';
import type { OpenOutput, Output } from '../store/outputSet.js';
import { cellText } from './cellText.js';

export type ListedFile = { step: string; kind: 'diff' | 'absent'; path: string; rows: number };

/** A step's CSV file of any length. Its lines wait on disk, since only the last tells whether Excel needs a mark. */
class Listing {
  private readonly folder = scratchFolder();
  private readonly spool = join(this.folder, 'lines');
  private readonly writer = new FileWriter(this.spool);
  private isAscii = true;

  public constructor(
    public readonly file: ListedFile,
    private readonly output: Output,
  ) {}

  public add(cells: string[]): void {
    const line = `${cells.map(cellText).join(',')}\n`;
    if (this.writer.write(line) > line.length) this.isAscii = false;
    this.file.rows++;
  }

  public async finish(): Promise<void> {
    this.writer.finish();
    if (!this.isAscii) this.output.write('\ufeff');
    for await (const text of createReadStream(this.spool, 'utf8')) this.output.write(text as string);
  }

  public remove(): void {
    this.writer.close();
    removeFolder(this.folder);
  }
}

/** Starts a step's file, and gives what adds a line to it. */
export type StartListing = (step: string, kind: ListedFile['kind'], header: string[]) => (cells: string[]) => void;

/** Gives `fill` a way to list things in `folder`, if there is one. */
export async function withListings<T>(
  open: OpenOutput,
  folder: string | undefined,
  fill: (start?: StartListing) => Promise<T>,
): Promise<T & { files: ListedFile[] }> {
  const outputAt = (path: string): Output => open(path, { flag: '--output-dir', mode: OWNER_ONLY.file });
  const listings: Listing[] = [];
  const start: StartListing = (step, kind, header) => {
    // The step's name is cut for the file system as it is for its result files.
    const path = join(folder as string, resultFileName(step, 'failed').replace(/failed\.csv$/, `${kind}.csv`));
    // The header is no row.
    const listing = new Listing({ step, kind, path, rows: -1 }, outputAt(path));
    listings.push(listing);
    listing.add(header);
    return (cells) => listing.add(cells);
  };
  try {
    const result = await fill(folder === undefined ? undefined : start);
    for (const listing of listings) await listing.finish();
    return { ...result, files: listings.map(({ file }) => file) };
  } finally {
    for (const listing of listings) listing.remove();
  }
}
