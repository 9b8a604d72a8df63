import { createHash } from 'node:crypto';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Value } from './column.js';

const partOf = (key: Value | undefined, position: number): string | undefined =>
  typeof key === 'string' ? key.split(':')[position] : undefined;

export const sizeOfFile = (key: Value | undefined): number => Number(partOf(key, 1) ?? 0);
export const checksumOfFile = (key: Value): string | null => partOf(key, 2) ?? null;

/** Files' contents, end to end in one temporary file. A record holds only a key: position, size and checksum. */
export class Files {
  private disk?: { folder: string; descriptor: number };
  private end = 0;
  /** A call's rows are read twice: for their locks, and to be saved. */
  private readonly keys = new WeakMap<Uint8Array, string>();

  public keep(content: Uint8Array): string {
    if (this.keys.has(content)) return this.keys.get(content)!;
    if (!this.disk) {
      const folder = mkdtempSync(join(tmpdir(), 'practice-org-'));
      this.disk = { folder, descriptor: openSync(join(folder, 'files'), 'a+') };
    }
    writeFileSync(this.disk.descriptor, content);
    const key = [this.end, content.length, createHash('md5').update(content).digest('hex')].join(':');
    this.end += content.length;
    this.keys.set(content, key);
    return key;
  }

  public read(key: Value): Buffer {
    const content = Buffer.allocUnsafe(sizeOfFile(key));
    for (let done = 0; done < content.length;) {
      done += readSync(this.disk!.descriptor, content, done, content.length - done, Number(partOf(key, 0)) + done);
    }
    return content;
  }

  public close(): void {
    if (!this.disk) return;
    closeSync(this.disk.descriptor);
    rmSync(this.disk.folder, { recursive: true, force: true });
    this.disk = undefined;
  }
}
