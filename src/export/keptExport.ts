import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import {
  type Page,
  PageFile,
  type PageLayout,
  type PageShelf,
  type PageWriter,
  type StoredPage,
} from '../salesforce/query/pageFile.js';
import { OWNER_ONLY } from '../store/database.js';
import { DriverLock } from '../store/driverLock.js';
import { removeFolder } from '../store/folders.js';
import type { StateFolder } from '../store/stateFolder.js';

type KeptJob = { jobId: string; queriedAt: string; partialPath: string };

const HOUR_MS = 3_600_000;
/** A command that comes later is a new export, such as the next night's, and wants new records. */
const LONGEST_PAUSE_MS = HOUR_MS;
const OLDEST_QUERY_MS = 24 * HOUR_MS;
/** With less room than this, pages make way for the file, which may be on the same disk. */
const LEAST_FREE_BYTES = 2 ** 30;

const nameOf = (parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);

/** What is kept only saves time, so a state folder that is full, read-only or damaged stops no export. */
function ifPossible<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

const readJson = <T>(path: string): T | undefined => ifPossible(() => JSON.parse(fs.readFileSync(path, 'utf8')) as T);
const writeJson = (path: string, value: object): void =>
  fs.writeFileSync(path, JSON.stringify(value), { mode: OWNER_ONLY.file });

const isRecent = (folder: string): boolean => Date.now() - fs.statSync(folder).mtimeMs < LONGEST_PAUSE_MS;

/** An export's job and pages in the state folder, from which the same export can go on after a stop. */
export class KeptExport implements PageShelf {
  public readonly isLasting = true;
  /** The job of an export that was stopped. */
  public readonly earlier?: KeptJob;
  /** That job is fresh enough to go on with. */
  public readonly isRecent: boolean;

  private jobId = '';
  private readonly passed: string[] = [];

  private constructor(
    private readonly folder: string,
    private readonly lock: DriverLock,
    wasUsedLately: boolean,
  ) {
    this.earlier = readJson<KeptJob>(join(folder, 'job.json'));
    this.isRecent = wasUsedLately && Date.now() - Date.parse(this.earlier?.queriedAt ?? '') < OLDEST_QUERY_MS;
    // A kill leaves the half-written file behind.
    const partial = this.earlier?.partialPath;
    if (partial?.endsWith('.partial')) ifPossible(() => fs.rmSync(partial, { force: true }));
  }

  public get hasPages(): boolean {
    if (!this.jobId && !this.isRecent) return false;
    return ifPossible(() => fs.readdirSync(this.folder).some((name) => name.endsWith('.page'))) ?? false;
  }

  /** `identity` is all that makes two exports the same. Undefined while another process runs that export. */
  public static open(state: StateFolder, identity: unknown[]): KeptExport | undefined {
    const kept = ifPossible(() => KeptExport.at(state.folder('exports', nameOf(identity))));
    KeptExport.removeExpired(state, kept?.folder);
    return kept;
  }

  /** Deletes the pages that no export will go on from. */
  public static removeExpired(state: StateFolder, own?: string): void {
    const parent = join(state.path, 'exports');
    for (const folder of ifPossible(() => fs.readdirSync(parent).map((name) => join(parent, name))) ?? [])
      ifPossible(() => folder === own || isRecent(folder) || KeptExport.at(folder)?.remove());
  }

  private static at(folder: string): KeptExport | undefined {
    const wasUsedLately = isRecent(folder);
    const lock = DriverLock.acquire(folder);
    return lock && new KeptExport(folder, lock, wasUsedLately);
  }

  /** Makes this the shelf for a job's pages, if the folder can be written. Those of any other job are deleted. */
  public begin(jobId: string, partialPath: string): boolean {
    ifPossible(() => {
      const earlier = this.earlier?.jobId === jobId ? this.earlier : undefined;
      for (const name of earlier ? [] : fs.readdirSync(this.folder))
        if (/\.(page|csv)$/.test(name)) fs.rmSync(join(this.folder, name));
      const queriedAt = earlier?.queriedAt ?? new Date().toISOString();
      writeJson(join(this.folder, 'job.json'), { jobId, queriedAt, partialPath: fs.realpathSync(partialPath) });
      this.jobId = jobId;
    });
    return this.jobId === jobId;
  }

  public find(locator: string): StoredPage | undefined {
    const path = this.pathOf(locator);
    const saved = readJson<Page & { layout: PageLayout }>(`${path}.page`);
    const file = saved && ifPossible(() => new PageFile(fs.openSync(`${path}.csv`, 'r'), saved.layout));
    // A power cut can leave a file whose content never reached the disk.
    if (file && ifPossible(() => file.isIntact())) return this.stored(path, saved, file);
    file?.close();
  }

  public create(locator: string): PageWriter {
    const path = this.pathOf(locator);
    const file = new PageFile(fs.openSync(`${path}.csv`, 'w+', OWNER_ONLY.file));
    return {
      file,
      finish: (page) => {
        writeJson(`${path}.page`, { ...page, layout: file.layout });
        return this.stored(path, page, file);
      },
      abandon() {
        file.close();
        removePage(path);
      },
    };
  }

  /** Lets a later process go on. */
  public leave(): void {
    if (this.jobId) ifPossible(() => fs.utimesSync(this.folder, new Date(), new Date()));
    this.lock.release();
  }

  public remove(): void {
    ifPossible(() => fs.rmSync(join(this.folder, 'job.json')));
    this.lock.release();
    ifPossible(() => removeFolder(this.folder));
  }

  private pathOf(locator: string): string {
    return join(this.folder, nameOf([this.jobId, locator]));
  }

  private stored(path: string, { records, next }: Page, file: PageFile): StoredPage {
    const release = (): void => {
      file.close();
      this.passed.push(path);
      const disk = ifPossible(() => fs.statfsSync(this.folder));
      if (disk && disk.bavail * disk.bsize < LEAST_FREE_BYTES) this.passed.splice(0).forEach(removePage);
    };
    return { records, next, replay: async (sink) => file.replay(sink), release };
  }
}

function removePage(path: string): void {
  for (const ending of ['page', 'csv']) ifPossible(() => fs.rmSync(`${path}.${ending}`));
}
