import { listOf } from '../../model/listOf.js';
import { hasRecord, RowState, SKIPPED, stateOf, UNCHANGED, UNLINKED } from '../../model/outcome.js';
import { rowsOfLine } from '../../store/journal.js';
import type { OldValues } from '../../store/oldValueFile.js';
import type { RowFile } from '../../store/rowFile.js';
import type { RunStore } from '../../store/runStore.js';

/** What a round read of a row's record, just before a batch that saved the row or may have. */
export type Reading = { afterCommit: number; id: string; fields: string[]; cells: string[] };

const [IN_FLIGHT, WAS_IN_DOUBT] = [1, 2];

/** Which rows of a step were written, or may have been, and with which old values. A few bytes a row are in memory. */
export class StepWrites {
  private readonly outcomes: Uint8Array;
  private readonly marks: Uint8Array;
  private readonly files: Array<OldValues & { file: RowFile; first: number }> = [];
  /** Entries are numbered from 1 through all the step's files. These give each row's last, and each entry's forerunner. */
  private readonly lastEntry: Uint32Array;
  private readonly entryBefore: Uint32Array;
  private readonly wasUsed: Uint8Array;
  /** For a row that was written with no old values, the commit that tells so. An insert has no use for it. */
  private readonly blindCommits?: Uint32Array;

  private constructor(
    private readonly store: RunStore,
    private readonly step: number,
  ) {
    this.outcomes = store.outcomes(step).byRow;
    const { length } = this.outcomes;
    let entries = 1;
    for (const kept of store.oldValues.filter((each) => each.step === step)) {
      this.files.push({ ...kept, file: store.rowFile(kept), first: entries });
      entries += kept.count;
    }
    this.marks = new Uint8Array(length);
    this.blindCommits = store.record.plan.steps[step].operation === 'insert' ? undefined : new Uint32Array(length);
    this.lastEntry = new Uint32Array(entries > 1 ? length : 0);
    this.entryBefore = new Uint32Array(entries);
    this.wasUsed = new Uint8Array(entries);
  }

  public static async of(store: RunStore, step: number): Promise<StepWrites> {
    const writes = new StepWrites(store, step);
    await writes.replay();
    return writes;
  }

  /** The row's record has its values, or may have. */
  public counts(row: number): boolean {
    const outcome = this.outcomes[row];
    return !(outcome & SKIPPED) && (hasRecord(outcome) || this.isUncertain(row));
  }

  public isUncertain(row: number): boolean {
    return stateOf(this.outcomes[row]) === RowState.unknown || (this.marks[row] & IN_FLIGHT) > 0;
  }

  /** It may have been saved by a batch whose results were never seen, even if a later one has settled it. */
  public wasInDoubt(row: number): boolean {
    return this.marks[row] > 0;
  }

  /** An upsert whose record was not there before such a batch. The org then reports a later one as an update. */
  public mayHaveCreatedUnseen(row: number): boolean {
    const { operation } = this.store.record.plan.steps[this.step];
    return operation === 'upsert' && this.wasInDoubt(row) && this.readingsOf(row).at(0)?.id === '';
  }

  /** Zero unless the row was written without old values. */
  public blindCommitOf(row: number): number {
    return this.blindCommits?.[row] ?? 0;
  }

  /** Oldest first. */
  public readingsOf(row: number): Reading[] {
    const readings = listOf<Reading>();
    for (let entry = this.lastEntry[row]; entry > 0; entry = this.entryBefore[entry]) {
      if (!this.wasUsed[entry]) continue;
      const { file, first, fields, afterCommit } = this.files.findLast(
        (each) => each.first <= entry,
      ) as StepWrites['files'][0];
      const { cells } = file.at(entry - first);
      readings.unshift({ afterCommit, id: cells.shift() as string, fields, cells });
    }
    return readings;
  }

  /** Goes through the readings and the outcomes in the order in which they came. */
  private async replay(): Promise<void> {
    const { store, step } = this;
    const waiting = [...this.files];
    const readUpTo = async (commit: number): Promise<void> => {
      while (waiting.length > 0 && waiting[0].afterCommit < commit) {
        const [{ file, first }] = waiting.splice(0, 1);
        await file.scan((_, place, row) => {
          // Memory that is never written takes no room, and most rows are read once.
          if (this.lastEntry[row] > 0) this.entryBefore[first + place] = this.lastEntry[row];
          this.lastEntry[row] = first + place;
        });
      }
    };
    const before = new Uint8Array(this.marks.length);
    let last = 0;
    for (const { seq, rows, outcomes } of store.outcomes(step).commits()) {
      await readUpTo((last = seq));
      rows.forEach((row, place) => {
        this.hear(row, before[row], outcomes[place], seq);
        before[row] = outcomes[place];
      });
    }
    await readUpTo(Infinity);
    for (const { manifest } of store.journal.unsettled().filter((attempt) => attempt.step === step)) {
      for (const row of manifest.rows.values().flatMap((first) => rowsOfLine(manifest, first))) {
        this.marks[row] |= IN_FLIGHT;
        this.noteWrite(row, last + 1);
      }
    }
  }

  private hear(row: number, before: number, outcome: number, commit: number): void {
    const state = stateOf(outcome);
    if (state === RowState.unknown) {
      this.marks[row] |= WAS_IN_DOUBT;
      this.noteWrite(row, commit);
    } else if (state === RowState.saved || (outcome & UNLINKED && !(before & UNLINKED))) {
      if (!(outcome & UNCHANGED)) this.noteWrite(row, commit);
    } else if (stateOf(before) === RowState.unknown && !(outcome & UNLINKED)) {
      // A doubt ends in this way only on proof that the row was not saved.
      this.marks[row] = 0;
      if (this.blindCommits) this.blindCommits[row] = 0;
      for (let entry = this.lastEntry[row]; entry > 0; entry = this.entryBefore[entry]) this.wasUsed[entry] = 0;
    }
  }

  private noteWrite(row: number, commit: number): void {
    if (this.lastEntry[row] > 0) this.wasUsed[this.lastEntry[row]] = 1;
    else if (this.blindCommits) this.blindCommits[row] ||= commit;
  }
}
