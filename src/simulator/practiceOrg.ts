import { stateOf, type BatchState } from './bulk/job.js';
import type { Value } from './data/column.js';
import { recordAsJson } from './data/display.js';
import { addFormulas } from './data/formulas.js';
import { rowOf, type Fate } from './data/table.js';
import { FaultPlan, INCIDENTS } from './http/faults.js';
import type { RequestKind } from './http/faultSpec.js';
import { LATEST_VERSION } from './http/route.js';
import { Server, type LoggedRequest } from './http/server.js';
import { noStatistics, Org, type Statistics } from './org.js';
import type { Colleague } from './saving/colleague.js';
import { seed, type SeedRecord } from './saving/seed.js';
import { readSettings, type Settings, type SettingsInput } from './settings.js';
import { mirrorSettings, seedSetup } from './setupRecords.js';

export type PlainRecord = Record<string, Value>;
export type JobSummary = Record<'id' | 'type' | 'object' | 'operation' | 'state', string> & {
  serial: boolean;
  batches: Array<{ id: string; state: BatchState; processed: number; failed: number; body: Buffer }>;
};

export async function startPracticeOrg(settings: SettingsInput = {}): Promise<PracticeOrg> {
  const org = new Org(readSettings(settings));
  addFormulas(org.database);
  seedSetup(org);
  mirrorSettings(org);
  const server = new Server(org);
  org.url = await server.listen();
  return new PracticeOrg(org, server);
}

/** A running practice org, as whoever started it sees it. Nothing here counts as an API call or meets a fault. */
export class PracticeOrg {
  public readonly url: string;
  public readonly orgId: string;
  public readonly userId: string;
  public readonly username: string;
  public readonly token: string;
  public readonly refreshToken: string;
  public readonly apiVersion = `${LATEST_VERSION}.0`;

  public constructor(
    private readonly org: Org,
    private readonly server: Server,
  ) {
    ({ url: this.url, id: this.orgId, userId: this.userId, username: this.username } = org);
    this.refreshToken = org.refreshToken;
    this.token = org.openSession();
  }

  public get settings(): Settings {
    return this.org.settings;
  }

  /** Model seconds since the org started. */
  public get now(): number {
    return this.current().clock.now;
  }

  /** The org's date in milliseconds, as it stamps records. */
  public get date(): number {
    return this.current().clock.date();
  }

  /** A second user, whose saves bear their Id. */
  public get colleague(): Colleague {
    return this.current().colleague;
  }

  /** Every request so far, oldest first. */
  public get requests(): LoggedRequest[] {
    return this.server.log;
  }

  /** Changes settings while the org runs. New `faults` count their requests from now. */
  public configure(changes: SettingsInput): void {
    const org = this.current();
    org.settings = readSettings(changes, org.settings);
    org.clock.change(org.settings.clock, org.settings.speed);
    if (changes.faults) this.server.faults = new FaultPlan(org);
    mirrorSettings(org);
    org.workers.dispatch();
    org.clock.catchUp();
  }

  /** Gives the new records' Ids. */
  public insert(object: string, records: Iterable<SeedRecord>): string[] {
    return seed(this.current(), object, records);
  }

  public update(object: string, records: Iterable<SeedRecord>): void {
    seed(this.current(), object, records, 'update');
  }

  public delete(object: string, ids: string[]): void {
    const records = ids.map((Id) => ({ Id }));
    seed(this.current(), object, records, 'delete');
  }

  public undelete(ids: string[]): void {
    for (const id of ids) {
      const error = this.org.recycleBin.undelete(this.handleOf(id));
      if (error) throw new Error(`${id} was not undeleted: ${error.text}`);
    }
  }

  /** Takes these records out of the Recycle Bin for good, or else all. */
  public emptyRecycleBin(ids?: string[]): void {
    const { database, recycleBin } = this.current();
    const handles =
      ids?.map((id) => this.handleOf(id)) ??
      database.tables.flatMap((table) => Array.from({ length: table.size }, (_, row) => table.handle(row)));
    for (const handle of handles) if (database.fate(handle) === 'binned') recycleBin.purge(handle);
  }

  public fate(id: string): Fate {
    return this.org.database.fate(this.handleOf(id));
  }

  /** Live records in the order of their making, with every field as the REST API gives it; a file is in base64. */
  public records(object: string): PlainRecord[] {
    return [...this.eachRecord(object)];
  }

  public *eachRecord(object: string): Generator<PlainRecord> {
    const { database } = this.current();
    const table = database.table(object);
    for (const row of table.liveRows()) yield recordAsJson(database, table, row);
  }

  /** One record, live or deleted. */
  public record(id: string): PlainRecord {
    const { database } = this.current();
    const handle = this.handleOf(id);
    return recordAsJson(database, database.tableOf(handle), rowOf(handle));
  }

  /** The content of a ContentVersion or an Attachment. */
  public file(id: string): Buffer {
    const { database } = this.org;
    const handle = this.handleOf(id);
    return database.files.read(database.read(handle, 'VersionData') ?? database.read(handle, 'Body'));
  }

  public count(object: string): number {
    return this.current().database.table(object).liveCount;
  }

  /** How often clients have inserted, updated or deleted this record. */
  public saves(id: string): number {
    const handle = this.handleOf(id);
    return Number(this.org.database.tableOf(handle).saves.get(rowOf(handle)));
  }

  public jobs(): JobSummary[] {
    return [...this.current().jobs.values()].map((job) => ({
      ...{ id: job.id, type: job.type, object: job.table.name, operation: job.operation },
      ...{ state: stateOf(job), serial: job.serial },
      batches: job.batches.map(({ id, state, processed, failed, body }) => ({ id, state, processed, failed, body })),
    }));
  }

  public statistics(): Statistics {
    return { ...this.current().statistics };
  }

  public resetStatistics(): void {
    Object.assign(this.current().statistics, noStatistics);
    this.server.log.length = 0;
  }

  /** Resolves once the org has acted on the nth request of this kind from now. */
  public async when(kind: RequestKind, nth = 1): Promise<LoggedRequest> {
    return new Promise((resolve) => {
      const listener = (request: LoggedRequest): void => {
        if (request.kind !== kind || --nth > 0) return;
        this.server.off('request', listener);
        resolve(request);
      };
      this.server.on('request', listener);
    });
  }

  /** Jumps ahead by so many model seconds, or until all work is done. */
  public advance(seconds?: number): void {
    this.current().clock.advance(seconds);
  }

  /** Moves the org's date on by so many seconds, on any clock. No work is done in them. */
  public passTime(seconds: number): void {
    this.current().clock.skip(seconds);
  }

  /** Locks a record for so many model seconds, as another integration would. Zero lets it go. */
  public holdLock(id: string, seconds = Infinity): void {
    this.current().workers.locks.holdOutside(this.handleOf(id), seconds);
    this.org.clock.catchUp();
  }

  public cause(incident: keyof typeof INCIDENTS): void {
    INCIDENTS[incident](this.current());
  }

  /** Breaks every connection for so many real seconds. Zero ends the outage. */
  public outage(seconds = Infinity): void {
    this.server.outage(seconds);
  }

  /** A fresh access token, as after logging in again. */
  public logIn(): string {
    return this.org.openSession();
  }

  public async close(): Promise<void> {
    await this.server.close();
    this.org.clock.change('virtual', 1);
    this.org.clock.stop();
    this.org.database.files.close();
  }

  private current(): Org {
    this.org.clock.catchUp();
    return this.org;
  }

  private handleOf(id: string): number {
    const handle = this.current().database.handleOf(id);
    if (handle === undefined) throw new Error(`The practice org has no record ${id}.`);
    return handle;
  }
}
