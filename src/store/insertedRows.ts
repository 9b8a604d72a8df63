import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { longId } from '../model/ids.js';
import { OWNER_ONLY } from './database.js';
import { readExactly } from './lineFile.js';
import type { StateFolder } from './stateFolder.js';
import { renamePatiently } from './windowsFiles.js';

/** A file has all its hashes' high halves, then their low halves, and then their rows. Mostly only the first are read. */
export const ENTRY_WORDS = 3;
const BLOCK_WORDS = 1 << 15;
const WORDS_AHEAD = 256;
const HASH_FILE = /^(?<runId>.+)\.(?<step>\d+)\.hashes$/;

export type StepOfRun = { runId: string; step: number };

export type StoredHashes = {
  /** In pieces. Each is valid until the next. */
  highs(): Iterable<Uint32Array>;
  lowAt(place: number): number;
  rowAt(place: number): number;
};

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
    this.write(this.pathOf(step, 'hashes'), [entries]);
  }

  public readHashes<T>(step: StepOfRun, use: (hashes: StoredHashes) => T): T {
    const descriptor = openSync(this.pathOf(step, 'hashes'), 'r');
    const count = Math.floor(fstatSync(descriptor).size / (4 * ENTRY_WORDS));
    const read = (words: Uint32Array, part: number, first: number): Uint32Array => {
      const length = Math.min(words.length, count - first);
      readExactly(descriptor, words, 0, length * 4, (part * count + first) * 4);
      return length < words.length ? words.subarray(0, length) : words;
    };
    const wordsOf = (part: number): ((place: number) => number) => {
      const words = new Uint32Array(WORDS_AHEAD);
      let first = -WORDS_AHEAD;
      return (place) => {
        if (place < first || place >= first + WORDS_AHEAD) read(words, part, (first = place));
        return words[place - first];
      };
    };
    function* highs(): Generator<Uint32Array> {
      const block = new Uint32Array(BLOCK_WORDS);
      for (let first = 0; first < count; first += BLOCK_WORDS) yield read(block, 0, first);
    }
    try {
      return use({ highs, lowAt: wordsOf(1), rowAt: wordsOf(2) });
    } finally {
      closeSync(descriptor);
    }
  }

  public saveIds(step: StepOfRun, ids: Iterable<Buffer>): void {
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

  private write(path: string, pieces: Iterable<NodeJS.ArrayBufferView>): void {
    const partial = `${path}.${process.pid}.partial`;
    try {
      writeFileSync(partial, '', { mode: OWNER_ONLY.file });
      for (const piece of pieces) writeFileSync(partial, piece, { flag: 'a' });
      writeFileSync(partial, '', { flag: 'a', flush: true });
      renamePatiently(partial, path);
    } finally {
      rmSync(partial, { force: true });
    }
  }
}
