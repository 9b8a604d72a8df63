import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Messages } from '@salesforce/core';
import { isHeldOpen, renamePatiently, reservedNameIn } from './windowsFiles.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.export');
const reasons = Messages.loadMessages('sf-plugin-bulkload', 'outputFiles');

/** A file that gets its name only once it is whole, so a failed export leaves whatever was there before. */
export class OutputFile {
  public partialPath = '';
  private destination = '';
  private descriptor?: number;

  public constructor(
    private readonly path: string,
    mode?: number,
  ) {
    this.onDisk(() => {
      const reserved = reservedNameIn(path);
      if (reserved) throw new Error(reasons.getMessage('reason.reservedName', [reserved]));
      const existing = fs.statSync(path, { throwIfNoEntry: false });
      // Renaming would replace a device or a pipe instead of writing to it.
      if (existing && !existing.isFile()) throw new Error(messages.getMessage('info.notAFile'));
      this.refuseIfHeld();
      this.destination = existing ? fs.realpathSync(path) : path;
      // Not named after the file, whose name may be as long as a name can be.
      this.partialPath = join(dirname(this.destination), `bulkload-${randomBytes(6).toString('hex')}.partial`);
      // Windows refuses to make a drive's root, even though it is there.
      if (!fs.existsSync(dirname(path))) fs.mkdirSync(dirname(path), { recursive: true });
      // A private file stays private when it is replaced.
      this.descriptor = fs.openSync(this.partialPath, 'wx', mode ?? existing?.mode);
    });
  }

  public write(content: Buffer | string): void {
    this.onDisk(() => fs.writeFileSync(this.descriptor!, content));
  }

  /** Nothing more will be written. */
  public finish(): void {
    this.onDisk(() => {
      if (this.descriptor !== undefined) fs.fsyncSync(this.descriptor);
      this.close();
    });
  }

  /** Throws now for what would keep `complete` from replacing the file. */
  public checkReplaceable(): void {
    this.onDisk(() => this.refuseIfHeld());
  }

  public complete(): void {
    this.finish();
    this.onDisk(() => renamePatiently(this.partialPath, this.destination));
  }

  /** Removes the file unless it was completed. */
  public discard(): void {
    this.close();
    fs.rmSync(this.partialPath, { force: true });
  }

  private refuseIfHeld(): void {
    if (isHeldOpen(this.path)) throw new Error(reasons.getMessage('reason.heldOpen'));
  }

  private close(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }

  private onDisk(act: () => void): void {
    try {
      act();
    } catch (error) {
      throw messages.createError('error.cannotWrite', [this.path, (error as Error).message]);
    }
  }
}

/** Removes the output files that were begun in a folder, and never got their names. */
export function removePartialFiles(folder: string): void {
  if (!fs.existsSync(folder) || !fs.statSync(folder).isDirectory()) return;
  for (const name of fs.readdirSync(folder))
    if (/^bulkload-[\da-f]{12}\.partial$/.test(name)) fs.rmSync(join(folder, name), { force: true });
}
