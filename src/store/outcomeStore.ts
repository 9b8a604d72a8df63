import {
  awaitsLinks,
  CREATED,
  KEPT_ON_FAILURE,
  FILTERED,
  RowState,
  stateOf,
  hasRecord,
  OutcomeList,
  OUTCOME_VALUES,
  UNCHANGED,
  type ReportedOutcome,
  reportedOutcomeOf,
} from '../model/outcome.js';
import { type Cause, tallyCauses } from './causes.js';
import { type Database, fromBlob, inTransaction, toBlob } from './database.js';
import { IdTable } from './idTable.js';
import { OutcomeWriter } from './outcomeWriter.js';
import { parseStored } from './storedJson.js';

export const OUTCOME_TABLES = `
  CREATE TABLE outcome (seq INTEGER PRIMARY KEY, step INTEGER NOT NULL, rows BLOB NOT NULL, outcomes BLOB NOT NULL, ids TEXT NOT NULL, errors TEXT NOT NULL);
  CREATE TABLE tally (step INTEGER PRIMARY KEY, json TEXT NOT NULL)`;

/** Kept up to date with every commit, so that `status` reads no outcomes. `unprocessed` is the change from the total. */
export type Tally = Record<ReportedOutcome, number> & {
  /** Rows whose record this run has saved, whole or not. */
  withRecord: number;
  /** Rows whose record waits for the second pass. */
  unlinked: number;
  /** Of the succeeded rows. */
  created: number;
  unchanged: number;
  causes: Record<string, Cause>;
};

const noRows = (): Tally => ({
  ...{ succeeded: 0, failed: 0, unprocessed: 0, unknown: 0, skipped: 0 },
  ...{ withRecord: 0, unlinked: 0, created: 0, unchanged: 0, causes: {} },
});

export function readTally(database: Database, step: number): Tally {
  const stored = database.prepare('SELECT json FROM tally WHERE step = ?').get(step) as { json: string } | undefined;
  return stored ? parseStored<Tally>(stored.json) : noRows();
}

/** `change` holds, for each outcome, how many more rows have it. */
function addToTally(tally: Tally, change: Int32Array): void {
  change.forEach((count, outcome) => {
    const reported = reportedOutcomeOf(outcome);
    tally[reported] += count;
    if (hasRecord(outcome) && reported !== 'skipped') tally.withRecord += count;
    if (awaitsLinks(outcome)) tally.unlinked += count;
    if (reported === 'succeeded' && outcome & CREATED) tally.created += count;
    if (reported === 'succeeded' && outcome & UNCHANGED) tally.unchanged += count;
  });
}

/** The outcome of each row of one step. They are stored a batch at a time, and a later one replaces an earlier. */
export class OutcomeStore {
  public readonly byRow: Uint8Array;
  private idTable?: IdTable;
  private errorIndex?: Uint32Array;
  private readonly errorLists = new Map<number, Map<number, string>>();

  public constructor(
    private readonly database: Database,
    private readonly step: number,
    rows: number,
  ) {
    this.byRow = this.asOf(Infinity, rows);
  }

  public get tally(): Tally {
    return readTally(this.database, this.step);
  }

  /** Commits are numbered through the whole run. */
  public get lastCommit(): number {
    return (this.database.prepare('SELECT max(seq) AS seq FROM outcome').get()?.seq as number | null) ?? 0;
  }

  /** Every outcome that the rows have had, oldest first. */
  public commits(): Generator<{ seq: number; rows: Uint32Array; outcomes: Uint8Array }> {
    return this.entries<{ seq: number; outcomes: Uint8Array }>('seq', 'outcomes');
  }

  /** Each row's outcome just after that commit. */
  public asOf(commit: number, count = this.byRow.length): Uint8Array {
    const byRow = new Uint8Array(count);
    for (const { seq, rows, outcomes } of this.commits())
      if (seq <= commit) rows.forEach((row, place) => (byRow[row] = outcomes[place]));
    return byRow;
  }

  /** Stores `list` and whatever `alongside` writes in one transaction. */
  public commit(list: OutcomeList, alongside?: () => void, tally = this.tally): void {
    const { rows, outcomes, errors, idText } = list;
    const change = new Int32Array(OUTCOME_VALUES);
    rows.forEach((row, place) => {
      change[this.byRow[row]]--;
      change[outcomes[place]]++;
    });
    addToTally(tally, change);
    tallyCauses(
      tally.causes,
      [...errors].flatMap(([place, error]) => (stateOf(outcomes[place]) === RowState.failed ? error : [])),
    );
    inTransaction(this.database, () => {
      if (rows.length > 0) {
        this.database
          .prepare('INSERT INTO outcome (step, rows, outcomes, ids, errors) VALUES (?, ?, ?, ?, ?)')
          .run(
            this.step,
            toBlob(rows),
            Uint8Array.from(outcomes),
            idText,
            JSON.stringify([...errors].map(([place, error]) => [rows[place], error])),
          );
      }
      this.database.prepare('REPLACE INTO tally VALUES (?, ?)').run(this.step, JSON.stringify(tally));
      alongside?.();
    });
    rows.forEach((row, place) => (this.byRow[row] = outcomes[place]));
    this.idTable?.take(rows, idText);
    if (errors.size > 0) this.errorIndex = undefined;
  }

  /** Gives each row for which `change` has a new outcome that outcome, all or none. */
  public revise(change: (outcome: number) => number | undefined, error?: string): void {
    inTransaction(this.database, () => {
      const writer = new OutcomeWriter(this);
      this.byRow.forEach((outcome, row) => {
        const changed = change(outcome);
        if (changed !== undefined) writer.settle(row, changed, '', error);
      });
      writer.commit();
    });
  }

  /** Counts the tally again from the rows' outcomes. */
  public recount(): void {
    const [tally, change] = [{ ...noRows(), causes: this.tally.causes }, new Int32Array(OUTCOME_VALUES)];
    change[RowState.pending] = -this.byRow.length;
    for (const outcome of this.byRow) change[outcome]++;
    addToTally(tally, change);
    this.commit(new OutcomeList(), undefined, tally);
  }

  /** Makes the failed rows pending again. */
  public reopenFailed(): void {
    inTransaction(this.database, () => {
      this.revise((outcome) => (reportedOutcomeOf(outcome) === 'failed' ? outcome & KEPT_ON_FAILURE : undefined));
      this.commit(new OutcomeList(), undefined, { ...this.tally, causes: {} });
    });
  }

  public idOf(row: number): string {
    if (!this.idTable) {
      this.idTable = new IdTable(this.byRow.length);
      for (const { rows, ids } of this.entries<{ ids: string }>('ids')) this.idTable.take(rows, ids);
    }
    return this.idTable.of(row);
  }

  /** The error of a failed row, or why the state of an unknown one could not be learned. */
  public errorOf(row: number): string {
    if (stateOf(this.byRow[row]) < RowState.failed || this.byRow[row] === FILTERED) return '';
    if (!this.errorIndex) {
      const errorIndex = new Uint32Array(this.byRow.length);
      for (const { rows, seq } of this.entries<{ seq: number }>('seq'))
        rows.forEach((each) => (errorIndex[each] = seq));
      this.errorIndex = errorIndex;
    }
    const seq = this.errorIndex[row];
    if (!this.errorLists.has(seq)) {
      const { errors } = this.database.prepare('SELECT errors FROM outcome WHERE seq = ?').get(seq) as {
        errors: string;
      };
      this.errorLists.set(seq, sharingText(parseStored<Array<[number, string]>>(errors)));
    }
    return this.errorLists.get(seq)?.get(row) ?? '';
  }

  /** The rows whose last error passes `test`, though they may have been reopened since. */
  public rowsLastFailedWith(test: (error: string) => boolean): Set<number> {
    const found = new Set<number>();
    for (const { errors } of this.entries<{ errors: string }>('errors'))
      for (const [row, error] of parseStored<Array<[number, string]>>(errors))
        found[test(error) ? 'add' : 'delete'](row);
    return found;
  }

  private *entries<T>(...columns: Array<keyof T & string>): Generator<T & { rows: Uint32Array }> {
    const select = this.database.prepare(`SELECT rows, ${columns.join(', ')} FROM outcome WHERE step = ? ORDER BY seq`);
    for (const entry of select.iterate(this.step)) yield { ...(entry as T), rows: fromBlob(entry.rows as Uint8Array) };
  }
}

/** Neighbours mostly fail alike, and one string for them all saves a gigabyte on a load that failed whole. */
function sharingText(errors: Array<[number, string]>): Map<number, string> {
  errors.forEach((entry, place) => entry[1] === errors[place - 1]?.[1] && (entry[1] = errors[place - 1][1]));
  return new Map(errors);
}
