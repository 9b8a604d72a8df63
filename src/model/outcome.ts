/** A row's outcome is one byte: its state in the low bits, and flags. */
export const RowState = { pending: 0, saved: 1, failed: 2, unknown: 3 } as const;
export const CREATED = 4;
/** The record is in the org without some lookups to rows of the same load. The state is then that of those lookups. */
export const UNLINKED = 8;
/** The row is left out. The state is that of the record which an earlier run made of it: saved, or unknown. */
export const SKIPPED = 16;
/** The row counts as saved without being sent, since its record has its values already. */
export const UNCHANGED = 32;
/** What a row's first pass has done to its record, which a failure of its second does not take back. */
export const KEPT_ON_FAILURE = CREATED | UNLINKED | UNCHANGED;
/** The step's filter leaves the row out. Like a failed row it has no record and is not due, but it has no error. */
export const FILTERED = SKIPPED | RowState.failed;
export const OUTCOME_VALUES = 64;

export const stateOf = (outcome: number): number => outcome & 3;

export const hasRecord = (outcome: number): boolean =>
  stateOf(outcome) === RowState.saved || (outcome & UNLINKED) !== 0;

export const mayBeSaved = (outcome: number): boolean => hasRecord(outcome) || stateOf(outcome) === RowState.unknown;

export const awaitsLinks = (outcome: number): boolean => stateOf(outcome) === RowState.pending && hasRecord(outcome);

export type ReportedOutcome = 'succeeded' | 'failed' | 'unprocessed' | 'unknown' | 'skipped';
const REPORTED_OUTCOMES: ReportedOutcome[] = ['unprocessed', 'succeeded', 'failed', 'unknown'];

/** How users see an outcome. Unprocessed means surely not saved, which a record that waits for its lookups is not. */
export const reportedOutcomeOf = (outcome: number): ReportedOutcome =>
  outcome & SKIPPED ? 'skipped' : awaitsLinks(outcome) ? 'succeeded' : REPORTED_OUTCOMES[stateOf(outcome)];

export const ID_LENGTH = 18;
const NO_ID = ' '.repeat(ID_LENGTH);

/** New outcomes for some rows of a step, which are committed together. */
export class OutcomeList {
  public readonly rows: number[] = [];
  public readonly outcomes: number[] = [];
  /** By place in the list. */
  public readonly errors = new Map<number, string>();
  private readonly ids: string[] = [];

  /** The Ids end to end, with spaces where a row has none. */
  public get idText(): string {
    return this.ids.join('');
  }

  public add(row: number, outcome: number, id = '', error?: string): void {
    if (error !== undefined) this.errors.set(this.rows.length, error);
    this.rows.push(row);
    this.outcomes.push(outcome);
    this.ids.push(id.length === ID_LENGTH ? id : NO_ID);
  }
}
