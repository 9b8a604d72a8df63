import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { longId } from '../model/ids.js';
import { OWNER_ONLY } from './database.js';
import type { StateFolder } from './stateFolder.js';
import { renamePatiently } from './windowsFiles.js';

/** An entry is a row's hash, high half first, and then its number. */
export const ENTRY_WORDS = 3;
const BLOCK_ENTRIES = 1 << 16;
const HASH_FILE = /^(?<runId>.+)\.(?<step>\d+)\.hashes$/;

export type StepOfRun = { runId: string; step: number };

/**
 * The rows that runs have inserted into one object of one org, as hashes in rising order. A run's own outcomes say which
 * of them were saved; when the run is cleaned, its Ids move here.
 */
export class InsertedRows {
  private readonly folder: string;

  public constructor(state: StateFolder, orgId: string, object: string) {
    this.folder = state.folder('inserted', `${longId(orgId)}-${encodeURIComponent(object.toLowerCase())}`);
  }

  /** Newest first. `writtenAt` changes when a run is retried. */
  public steps(): Array<StepOfRun & { writtenAt?: number }> {
    return readdirSync(this.folder)
      .sort()
      .reverse()
      .flatMap((name) => {
        const { runId, step } = HASH_FILE.exec(name)?.groups ?? {};
        const writtenAt = statSync(join(this.folder, name), { throwIfNoEntry: false })?.mtimeMs;
        return runId ? { runId, step: Number(step), writtenAt } : [];
      });
  }

  public has(step: StepOfRun): boolean {
    return existsSync(this.pathOf(step, 'hashes'));
  }

  public countOf(step: StepOfRun): number {
    return statSync(this.pathOf(step, 'hashes')).size / (4 * ENTRY_WORDS);
  }

  public saveHashes(step: StepOfRun, entries: Uint32Array): void {
    this.write(this.pathOf(step, 'hashes'), entries);
  }

  /** The step's entries in pieces. Each is valid until the next. */
  public *hashesOf(step: StepOfRun): Generator<Uint32Array> {
    const descriptor = openSync(this.pathOf(step, 'hashes'), 'r');
    const block = new Uint32Array(BLOCK_ENTRIES * ENTRY_WORDS);
    try {
      for (let bytes; (bytes = readSync(descriptor, block)) > 0;) yield block.subarray(0, bytes / 4);
    } finally {
      closeSync(descriptor);
    }
  }

  public saveIds(step: StepOfRun, ids: Buffer): void {
    this.write(this.pathOf(step, 'ids'), ids);
  }

  /** Undefined until the run is cleaned. */
  public idsOf(step: StepOfRun): Buffer | undefined {
    return existsSync(this.pathOf(step, 'ids')) ? readFileSync(this.pathOf(step, 'ids')) : undefined;
  }

  public forget(step: StepOfRun): void {
    rmSync(this.pathOf(step, 'hashes'), { force: true });
  }

  private pathOf({ runId, step }: StepOfRun, kind: 'hashes' | 'ids'): string {
    return join(this.folder, `${runId}.${step}.${kind}`);
  }

  private write(path: string, content: NodeJS.ArrayBufferView): void {
    const partial = `${path}.${process.pid}.partial`;
    try {
      writeFileSync(partial, content, { mode: OWNER_ONLY.file, flush: true });
      renamePatiently(partial, path);
    } finally {
      rmSync(partial, { force: true });
    }
  }
}
