import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Global } from '@salesforce/core';
import { OWNER_ONLY } from './database.js';
import { isDamage } from './faults.js';
import { removeFolder, scratchFolder } from './folders.js';
import { RunIndex } from './runIndex.js';
import type { RunRecord } from './runRecord.js';
import { RUN_DATABASE, RunStore } from './runStore.js';

/** Where runs, record maps and the evidence against repeats are kept. Nothing is made in it until it is needed. */
export class StateFolder {
  public readonly path: string;
  private openIndex?: RunIndex;

  public constructor(path = process.env.SF_BULKLOAD_DIR || join(Global.SF_DIR, 'bulkload')) {
    this.path = resolve(path);
  }

  public get index(): RunIndex {
    return (this.openIndex ??= new RunIndex(join(this.folder(), 'index.db'), () => this.runsOnDisk()));
  }

  /** A folder inside, made if need be. */
  public folder(...names: string[]): string {
    const folder = join(this.path, ...names);
    mkdirSync(folder, { recursive: true, mode: OWNER_ONLY.folder });
    return folder;
  }

  /** The new run is locked for this process. */
  public createRun(record: RunRecord): RunStore {
    const { index } = this;
    const id = this.claimRunId();
    return RunStore.create(this, id, this.folderOf(id), record, () => index.add(id));
  }

  /** A run that is kept nowhere, for looking at a load without making it. */
  public scratchRun(record: RunRecord): RunStore {
    return RunStore.create(this, 'preview', scratchFolder(), record);
  }

  public hasRun(id: string): boolean {
    return existsSync(join(this.folderOf(id), RUN_DATABASE));
  }

  /** The caller closes it. */
  public openRun(id: string): RunStore | undefined {
    return this.hasRun(id) ? RunStore.open(this, id, this.folderOf(id)) : undefined;
  }

  public removeRun(id: string): void {
    removeFolder(this.folderOf(id));
  }

  /** Undefined for a run whose folder is gone, and for a damaged one unless `onDamage` gives something. */
  public lookAt<T>(id: string, look: (store: RunStore) => T, onDamage?: (error: Error) => T): T | undefined {
    let store: RunStore | undefined;
    try {
      return (store = this.openRun(id)) && look(store);
    } catch (error) {
      if (isDamage(error)) return onDamage?.(error);
      return this.unlessGone(id, error);
    } finally {
      store?.close();
    }
  }

  /** The same, for work that waits. */
  public async visit<T>(id: string, use: (store: RunStore) => Promise<T>): Promise<T | undefined> {
    let store: RunStore | undefined;
    try {
      return (store = this.openRun(id)) && (await use(store));
    } catch (error) {
      return isDamage(error) ? undefined : this.unlessGone(id, error);
    } finally {
      store?.close();
    }
  }

  public close(): void {
    this.openIndex?.close();
    this.openIndex = undefined;
  }

  private folderOf(id: string): string {
    return join(this.path, 'runs', id);
  }

  /** Runs that start within a second may draw the same Id. It belongs to the one that makes its folder. */
  private claimRunId(): string {
    const runs = this.folder('runs');
    for (;;) {
      const id = RunIndex.newRunId();
      try {
        mkdirSync(join(runs, id), { mode: OWNER_ONLY.folder });
        return id;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      }
    }
  }

  /** Any error may come of a `clean` that takes the run away meanwhile. */
  private unlessGone(id: string, error: unknown): undefined {
    if (this.hasRun(id)) throw error;
  }

  private runsOnDisk(): ReturnType<ConstructorParameters<typeof RunIndex>[1]> {
    const ids = existsSync(this.folderOf('')) ? readdirSync(this.folderOf('')) : [];
    const runs = ids.flatMap(
      (id) =>
        this.lookAt(
          id,
          (store) => ({ id, createdAt: store.record.createdAt, loads: store.wasAdmitted ? store.loads : [] }),
          () => ({ id, createdAt: '', loads: [] }),
        ) ?? [],
    );
    return runs.sort((one, other) => one.createdAt.localeCompare(other.createdAt));
  }
}
