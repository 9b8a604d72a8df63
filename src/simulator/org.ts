import { randomBytes } from 'node:crypto';
import type { Job } from './bulk/job.js';
import { Database } from './data/database.js';
import { makeId, freshSeries } from './data/ids.js';
import { Calls } from './model/calls.js';
import { Clock } from './model/clock.js';
import { Workers } from './model/workers.js';
import { seededRandom, type Random } from './random.js';
import { Colleague } from './saving/colleague.js';
import { RecycleBin } from './saving/recycleBin.js';
import { buildSchema } from './schema/schema.js';
import type { Settings } from './settings.js';

export const noStatistics = {
  apiCalls: 0,
  batches: 0,
  faults: 0,
  /** Rows that failed on a lock. */
  lockFailures: 0,
  lockWaitSeconds: 0,
  rowsSaved: 0,
  rowsFailed: 0,
  mostBatchesAtOnce: 0,
  mostSavesOfOneRecord: 0,
  /** Of calls that save records; the time is in model seconds. */
  mostCallsAtOnce: 0,
  longestCallSeconds: 0,
  /** When the first batch, or call that saves, arrived. In model seconds, as is `lastSaveAt`. */
  firstBatchAt: undefined as number | undefined,
  lastSaveAt: undefined as number | undefined,
};

export type Statistics = typeof noStatistics;

/** Everything that a practice org knows. */
export class Org {
  public readonly id: string;
  public readonly username: string;
  public readonly refreshToken = randomBytes(24).toString('hex');
  public readonly sessions = new Set<string>();
  public readonly jobs = new Map<string, Job>();
  public readonly statistics = { ...noStatistics };
  public readonly random: Random;
  public readonly clock: Clock;
  public readonly workers: Workers;
  public readonly database: Database;
  public readonly calls = new Calls(this);
  public readonly recycleBin = new RecycleBin(this);
  public readonly colleague = new Colleague(this);
  public url = '';
  private readonly series: string;
  private serial = 0;

  public constructor(public settings: Settings) {
    this.series = settings.orgSeries ?? freshSeries();
    this.id = makeId('00D', this.series, 1);
    this.username = `admin@${this.id.toLowerCase()}.practice.invalid`;
    this.random = seededRandom(settings.seed);
    this.clock = new Clock(settings.clock, settings.speed, () => this.settings.clockSkewSeconds);
    this.workers = new Workers(this.clock, () => this.settings.model, this.statistics);
    this.database = new Database(buildSchema(settings), {
      org: this.series,
      records: settings.idSeries ?? this.series,
    });
  }

  public get userId(): string {
    return this.database.idOf(this.database.user);
  }

  /** An Id for something that is not a record, such as a job. */
  public nextId(prefix: string): string {
    return makeId(prefix, this.series, ++this.serial);
  }

  public openSession(): string {
    const token = `${this.id.slice(0, 15)}!${randomBytes(32).toString('hex')}`;
    this.sessions.add(token);
    return token;
  }
}
