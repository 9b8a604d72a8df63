import { RowState, stateOf, hasRecord, mayBeSaved, UNLINKED } from '../../model/outcome.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { findKeyParents } from '../current/keyParents.js';
import type { StepRows } from '../stepRows.js';
import { Hierarchy } from './hierarchy.js';

/** The rows of one round. No two lines are for one record, and none needs another, so they may go in any order. */
export type Selection = {
  /** The first row of each line, in file order. */
  firstRows: Uint32Array;
  /** For a record that the file names more than once: the rows that its line carries, later ones that are saved, and one that surely is. */
  repeats: Map<number, { rows: number[]; savedLater: number[]; saved?: number }>;
  /** The line goes without its optional lookups to rows of the same step. */
  isCut(firstRow: number): boolean;
};

/** After this many rounds, rows stop waiting for each other, so that a key repeated a thousand times is cheap. */
const MOST_ROUNDS = 32;

/** Decides which of a step's pending rows can go next without breaking the order of the file. Most loads are one round. */
export class RoundPicker {
  /** Unknown rows that are safe to send again. Each is picked once. */
  public readonly dueAgain = new Set<number>();
  private rounds = 0;
  private hierarchy?: Hierarchy;
  /** The rows of each record that has several, by each of them. */
  private readonly records = new Map<number, number[]>();
  /** Rows that give different records one unique value. */
  private readonly rivals: number[][] = [];
  /** The last row of a record's line that failed, by its first row. Halving the rows up to there finds the one at fault. */
  private readonly lastSuspects = new Map<number, number>();

  private constructor(private readonly rows: StepRows) {}

  /** For a step whose parents' steps are in. */
  public static async of(rows: StepRows, org: ConnectedOrg): Promise<RoundPicker> {
    const picker = new RoundPicker(rows);
    const unique = rows.columns.filter(
      (column) => column.field.unique && column !== rows.identity && rows.step.operation !== 'update',
    );
    const keyed = rows.identity ? [rows.identity, ...unique] : unique;
    const repeats = await rows.repeatsOf(keyed, await findKeyParents(rows, org));
    repeats.forEach((earlier, place) => {
      for (const group of groupsOf(earlier)) {
        if (keyed[place] !== rows.identity) picker.rivals.push(group);
        else for (const row of group) picker.records.set(row, group);
      }
    });
    picker.hierarchy = await Hierarchy.of(
      rows,
      (row) => picker.recordOf(row)[0],
      (first) => picker.recordOf(first),
    );
    return picker;
  }

  /** Each group of rows that share a key or a unique value, in file order. */
  public get repeatedKeys(): number[][] {
    return [...new Set(this.records.values()), ...this.rivals];
  }

  /** A line that carried `rows` failed. True when it is worth sending fewer of them, to find the ones at fault. */
  public splitAfterFailure(rows: number[]): boolean {
    if (this.rounds >= MOST_ROUNDS) return false;
    this.lastSuspects.set(this.recordOf(rows[0])[0], rows.at(-1) as number);
    return true;
  }

  /** With `atOnce`, no row waits for another. */
  public next({ isLinking = false, atOnce = false } = {}): Selection | undefined {
    const outcomes = this.rows.outcomes.byRow;
    const isDue = (row: number): boolean =>
      (stateOf(outcomes[row]) === RowState.pending ||
        (stateOf(outcomes[row]) === RowState.unknown && this.dueAgain.has(row))) &&
      (outcomes[row] & UNLINKED) > 0 === isLinking;
    const ordered = !isLinking && !atOnce;
    const outranked = ++this.rounds < MOST_ROUNDS && ordered ? this.outrankedRows(isDue) : undefined;
    const hierarchy = ordered ? this.hierarchy : undefined;
    const isUnsettled = (first: number): boolean =>
      this.recordOf(first).some(isDue) && !this.recordOf(first).some((row) => hasRecord(outcomes[row]));

    const firstRows = new Uint32Array(outcomes.length);
    const repeats: Selection['repeats'] = new Map();
    const seen = new Set<number>();
    let [lines, waiting] = [0, 0];
    for (let row = 0; row < outcomes.length; row++) {
      const record = this.records.size > 0 ? this.records.get(row) : undefined;
      const first = record?.[0] ?? row;
      if (!isDue(row) || (record && seen.has(first))) continue;
      if (record) seen.add(first);
      if (outranked?.has(first) || hierarchy?.parentsOf(first).some(isUnsettled)) {
        waiting++;
        continue;
      }
      firstRows[lines++] = row;
      if (!record) continue;
      const due = record.filter(isDue);
      const suspects = due.filter((each) => each <= (this.lastSuspects.get(first) ?? -1));
      const rows = suspects.length > 0 ? suspects.slice(0, Math.ceil(suspects.length / 2)) : due;
      repeats.set(row, {
        rows,
        savedLater: record.filter((later) => later > row && !isDue(later) && mayBeSaved(outcomes[later])),
        saved: record.find((each) => hasRecord(outcomes[each])),
      });
    }

    // Rows that all wait for each other go together, and the second pass joins them.
    if (lines === 0 && waiting > 0) return { ...(this.next({ atOnce: true }) as Selection), isCut: () => true };
    if (this.dueAgain.size > 0)
      for (const first of firstRows.subarray(0, lines))
        for (const row of repeats.get(first)?.rows ?? [first]) this.dueAgain.delete(row);
    const isCut = (row: number): boolean => hierarchy?.isCut(this.recordOf(row)[0]) ?? false;
    return lines > 0 ? { firstRows: firstRows.subarray(0, lines), repeats, isCut } : undefined;
  }

  private recordOf(row: number): number[] {
    return this.records.get(row) ?? [row];
  }

  /** Of two rows with one unique value the first wins, so the second waits until the first is saved or has failed. */
  private outrankedRows(isDue: (row: number) => boolean): Set<number> {
    const outcomes = this.rows.outcomes.byRow;
    const outranked = new Set<number>();
    for (const rivals of this.rivals) {
      if (rivals.some((row) => hasRecord(outcomes[row]))) continue;
      const [winner, ...others] = new Set(rivals.filter(isDue).map((row) => this.recordOf(row)[0]));
      if (winner !== undefined) for (const first of others) outranked.add(first);
    }
    return outranked;
  }
}

/** The groups in a list that links each row to the one before it with the same key. */
function groupsOf(earlier: Uint32Array | undefined): number[][] {
  const byLastRow = new Map<number, number[]>();
  earlier?.forEach((link, row) => {
    if (link === 0) return;
    const group = byLastRow.get(link - 1) ?? [link - 1];
    byLastRow.delete(link - 1);
    group.push(row);
    byLastRow.set(row, group);
  });
  return [...byLastRow.values()];
}
