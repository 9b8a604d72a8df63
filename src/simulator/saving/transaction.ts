import type { Chunk } from '../model/workers.js';
import type { Org } from '../org.js';
import { RowError } from './cells.js';
import type { Change, Load } from './change.js';
import { GROUP_MEMBERSHIP, locksOf } from './lockRules.js';
import { after } from './objectRule.js';
import { prepareChunk, prepareRow } from './prepare.js';
import { Saver } from './save.js';
import { afterSave, beforeSave, type Trigger } from './triggerEffects.js';

const GOVERNOR_LIMITS = { batch: { queries: 200, cpuSeconds: 60 }, call: { queries: 100, cpuSeconds: 10 } };
const IDS_NAMED_IN_A_LOCK_ERROR = 10;
const UNAVAILABLE =
  'System.QueryException: Record Currently Unavailable: The record you are attempting to edit, or one of its ' +
  'related records, is currently being modified by another user. Please try again.';

export const triggerName = ({ name, object }: Trigger): string => name ?? `${object.replace(/__c$/, '')}Trigger`;

/** Up to 200 rows that lock and commit together, with the automation that they fire. */
export class Transaction implements Chunk {
  public readonly rows: number;
  public readonly locks: number[];
  public readonly apexSeconds: number;
  private readonly changes: Change[];
  private readonly triggers: Trigger[];
  private readonly ownLocks: Set<number>;

  public constructor(
    private readonly org: Org,
    private readonly load: Load,
    private readonly cells: string[][],
    private readonly batch: { isCancelled(): boolean; record(changes: Change[]): void },
  ) {
    this.rows = cells.length;
    this.changes = prepareChunk(org, load, cells);
    this.triggers = org.settings.triggers.filter(
      (trigger) => trigger.active && trigger.object === load.table.name && this.firing(trigger).length > 0,
    );
    this.apexSeconds = this.triggers.reduce(
      (sum, trigger) => sum + trigger.rowSeconds * this.firing(trigger).length,
      0,
    );
    this.ownLocks = locksOf(org, load.table, this.changes);
    this.locks = [...this.ownLocks, ...this.triggers.flatMap((trigger) => this.triggerLocks(trigger))];
  }

  public commit(): void {
    if (this.batch.isCancelled()) return;
    this.save();
    this.finish();
  }

  /** Saves the rows without yet reporting them, so that the caller may still take them back. */
  public save(): Change[] {
    const { org, load, changes } = this;
    const { quirks } = org.settings;
    this.breakGovernorLimits();
    this.failInPassing();
    const saver = new Saver(org, load);
    for (let at = 0; at < changes.length; at++) {
      const { error } = changes[at];
      const seesEarlierRows = error
        ? quirks.parentFoundInSameChunk && error.includes('Foreign key external ID')
        : load.key && !quirks.repeatedKeysInChunkFail;
      if (seesEarlierRows) changes[at] = prepareRow(org, load, this.cells[at]);
      for (const trigger of this.triggers) beforeSave(org, load.table, changes[at], trigger);
      saver.save(changes[at]);
      for (const trigger of this.triggers) afterSave(org, load.table, changes[at], trigger);
    }
    return changes;
  }

  public failOnLock(contested: number): void {
    const trigger = this.triggers.find((one) => this.triggerLocks(one).includes(contested));
    const error =
      this.ownLocks.has(contested) || !trigger ? this.lockError(contested) : this.wrapped(trigger, contested);
    for (const change of this.changes.filter((one) => !one.error)) {
      change.error = error.text;
      this.org.statistics.lockFailures++;
    }
    this.finish();
  }

  public finish(): void {
    const { statistics, clock } = this.org;
    const { saves } = this.load.table;
    for (const { error, row } of this.changes) {
      if (error) {
        statistics.rowsFailed++;
        continue;
      }
      const count = Number(saves.get(row)) + 1;
      saves.set(row, count);
      statistics.rowsSaved++;
      statistics.mostSavesOfOneRecord = Math.max(statistics.mostSavesOfOneRecord, count);
      statistics.lastSaveAt = clock.now;
    }
    this.batch.record(this.changes);
  }

  private firing({ events }: Trigger): Change[] {
    return this.changes.filter(({ error, event }) => !error && events.includes(event));
  }

  private triggerLocks({ locks, updatesParent }: Trigger): number[] {
    const { database } = this.org;
    if (updatesParent && !locks) {
      const parents = this.changes.map((change) => after(this.load.table, change, updatesParent.lookup));
      return parents.filter((parent) => typeof parent === 'number');
    }
    // Any one record will do as the shared one, and this one is in every org.
    if (locks === 'shared') return [database.table('Pricebook2').handle(0)];
    if (!locks) return [];
    const accounts = [...this.ownLocks].filter((handle) => handle >= 0 && database.tableOf(handle).name === 'Account');
    return accounts.map((account) => database.read(account, 'ParentId')).filter((parent) => typeof parent === 'number');
  }

  private breakGovernorLimits(): void {
    for (const trigger of this.triggers) {
      const firing = this.firing(trigger);
      const limits = GOVERNOR_LIMITS[this.load.synchronous ? 'call' : 'batch'];
      const queries = (firing.length / (trigger.mostRows ?? Infinity)) * GOVERNOR_LIMITS.batch.queries;
      if (queries <= limits.queries && this.apexSeconds <= limits.cpuSeconds) continue;
      const broken =
        queries > limits.queries ? `Too many SOQL queries: ${limits.queries + 1}` : 'Apex CPU time limit exceeded';
      const cause = `${triggerName(trigger)}: System.LimitException: ${broken}`;
      for (const change of firing) change.error = new RowError('CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY', cause).text;
    }
  }

  private failInPassing(): void {
    for (const rule of this.org.settings.passingErrors) {
      if (rule.object && rule.object !== this.load.table.name) continue;
      for (const change of this.changes) {
        if (change.error || rule.times === 0 || this.org.random() >= rule.rate) continue;
        change.error = rule.error;
        if (rule.times) rule.times--;
      }
    }
  }

  private lockError(contested: number): RowError {
    if (contested !== GROUP_MEMBERSHIP) return new RowError('UNABLE_TO_LOCK_ROW', this.noAccessTo([...this.ownLocks]));
    return new RowError('UNKNOWN_EXCEPTION', 'group membership operation already in progress');
  }

  private wrapped(trigger: Trigger, contested: number): RowError {
    const name = triggerName(trigger);
    const { event } = this.changes[0];
    const failedUpdate =
      `System.DmlException: Update failed. First exception on row 0 with id ${this.org.database.idOf(contested)}; ` +
      `first error: UNABLE_TO_LOCK_ROW, ${this.noAccessTo([...new Set(this.triggerLocks(trigger))])}: []`;
    const lines = [
      `${name}: execution of After${event[0].toUpperCase()}${event.slice(1)}`,
      `caused by: ${trigger.lockError === 'dml' ? failedUpdate : UNAVAILABLE}`,
      `Trigger.${name}: line 12, column 1`,
    ];
    return new RowError('CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY', lines.join('\n\n'));
  }

  private noAccessTo(locks: number[]): string {
    const records = locks.filter((handle) => handle >= 0);
    const ids = records.slice(0, IDS_NAMED_IN_A_LOCK_ERROR).map((handle) => this.org.database.idOf(handle));
    const more = records.length > ids.length ? `,... (${records.length - ids.length} more)` : '';
    return `unable to obtain exclusive access to this record or ${records.length} records: ${ids.join(',')}${more}`;
  }
}
