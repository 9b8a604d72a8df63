import { isDeepStrictEqual } from 'node:util';
import { mayBeSaved } from '../../model/outcome.js';
import { count, firstFew } from '../../model/text.js';
import type { StepRows } from '../../rows/stepRows.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { InsertedRows } from '../../store/insertedRows.js';
import type { RunStore } from '../../store/runStore.js';
import { findRepeats, type Repeats, skipRepeats } from './findRepeats.js';
import { HashIndex } from './hashIndex.js';
import { refuseUnfinishedTwin, sameLoads, standingOf } from './loads.js';
import { messages } from './messages.js';
import { hashOlderRun, mayRepeat } from './remember.js';
import { hashRows } from './rowHashes.js';

/** Fewer equal rows than this are taken for rows that recur, unless they are half of either step. */
const FEWEST_REPEATS = 10;
const MOST_RUNS_NAMED = 5;

type Guarded = {
  rows: StepRows;
  hashes: HashIndex;
  inserted: InsertedRows;
  /** The other runs' steps that it was last compared with, and what that showed. */
  earlier?: ReturnType<InsertedRows['steps']>;
  repeats: Repeats[];
};

/** Keeps a run from inserting the rows that other runs have inserted. */
export class RepeatGuard {
  private constructor(
    private readonly store: RunStore,
    private readonly org: ConnectedOrg,
    private readonly steps: Guarded[],
    private readonly isForced: boolean,
  ) {}

  /** Throws if the rows that are not saved yet would make duplicates. It changes nothing in the run. */
  public static async check(
    store: RunStore,
    org: ConnectedOrg,
    steps: StepRows[],
    force = false,
  ): Promise<RepeatGuard> {
    const inserts = store.record.isIdempotent ? [] : steps.filter(({ step }) => mayRepeat(step));
    const guarded = (await hashRows(inserts)).map((hashes, place) => ({
      rows: inserts[place],
      hashes: new HashIndex(hashes),
      inserted: new InsertedRows(store.state, store.record.org.id, inserts[place].step.object),
      repeats: [],
    }));
    const guard = new RepeatGuard(store, org, guarded, force || store.record.consent.force);
    await guard.compare();
    return guard;
  }

  /**
   * Tells other runs of these rows, and saves the run with whatever `alongside` changes. Of two processes that start
   * the same rows together, only one gets past this.
   */
  public async claim(alongside: () => void): Promise<void> {
    const { store, steps } = this;
    const { index } = store.state;
    const tryClaim = (): boolean => {
      if (!steps.every((step) => isDeepStrictEqual(this.earlierOf(step), step.earlier))) return false;
      this.refuseTwin();
      for (const { rows, hashes, inserted } of steps) inserted.saveHashes(store.loads[rows.index], hashes.entries);
      if (!index.hasLoads(store.id)) index.addLoads(store.loads);
      store.save(() => {
        alongside();
        this.settle();
      });
      return true;
    };
    while (!index.atomically(tryClaim)) await this.compare();
  }

  /** Gives skipped rows their outcome, and the run its notes. */
  public settle(): void {
    for (const { rows, repeats } of this.steps.filter((step) => step.repeats.length > 0)) {
      const { step, file } = rows;
      if (step.repeats === 'skip') {
        for (const ofRun of repeats) skipRepeats(rows, ofRun);
        this.store.note(messages.getMessage('note.skipped', [step.name, byRun(repeats)]));
        continue;
      }
      for (const { runId, rows: equal } of repeats) {
        const lines = equal.map((row) => file.at(row).line).sort((one, other) => one - other);
        const named = messages.getMessage(lines.length > 1 ? 'info.lines' : 'info.line', [lines.join(', ')]);
        this.store.note(messages.getMessage('note.recurring', [step.name, runId, named]));
      }
    }
  }

  private refuseTwin(): void {
    if (!this.store.record.isIdempotent) refuseUnfinishedTwin(this.store);
  }

  private earlierOf({ inserted }: Guarded): Guarded['earlier'] & object {
    return inserted.steps().filter(({ runId }) => runId !== this.store.id);
  }

  private async compare(): Promise<void> {
    const { store, org } = this;
    const { state } = store;
    this.refuseTwin();
    for (const guarded of this.steps) {
      const { rows, hashes, inserted } = guarded;
      const { repeats: choice = this.isForced ? 'allow' : undefined, object } = rows.step;
      for (const load of choice === 'allow' ? [] : state.index.loadsOf(store.record.org.id, object)) {
        if (load.runId !== store.id && /^(in|up)sert$/.test(load.operation) && !inserted.has(load))
          await state.visit(load.runId, async (older) => hashOlderRun(older, async () => Promise.resolve(org.schema)));
      }
      const earlier = (guarded.earlier = this.earlierOf(guarded));
      if (choice === 'allow') continue;
      const isDue = (row: number): boolean => !mayBeSaved(rows.outcomes.byRow[row]);
      guarded.repeats =
        this.repeatedFile(guarded, isDue) ??
        (await findRepeats(rows, hashes, { state, inserted, earlier }, isDue, org.client));
      refuseTooMany(rows, guarded.repeats);
    }
  }

  /** A run of format 1 that has been cleaned has left only the fingerprint of its whole file. */
  private repeatedFile({ rows, inserted }: Guarded, isDue: (row: number) => boolean): Repeats[] | undefined {
    for (const load of sameLoads(this.store, rows.index).filter((each) => !inserted.has(each))) {
      const [{ runId }, { rowsInOrg }] = [load, standingOf(this.store.state, load)];
      if (rowsInOrg === 0 || this.store.state.index.isUndone(runId)) continue;
      if (rowsInOrg < rows.count && rows.step.repeats === 'skip')
        throw messages.createError('error.repeatedFile', [runId, count(rowsInOrg), count(rows.count), load.object]);
      const all = [...rows.outcomes.byRow.keys()].filter(isDue);
      return [{ runId, rows: all, earlierRows: all.length, isUnsettled: false, idOf: () => '' }];
    }
    return undefined;
  }
}

function refuseTooMany({ step, object, count: total }: StepRows, repeats: Repeats[]): void {
  const repeated = repeats.reduce((sum, { rows }) => sum + rows.length, 0);
  const areMany =
    repeated >= Math.min(FEWEST_REPEATS, total / 2) ||
    repeats.some(({ rows, earlierRows }) => rows.length >= earlierRows / 2);
  if (repeated === 0 || !(areMany || step.repeats === 'skip')) return;
  // Rows that an unfinished run has yet to settle can neither be loaded nor left out.
  const unsettled = repeats.find(({ isUnsettled }) => isUnsettled);
  if (unsettled) {
    const { runId, rows } = unsettled;
    const some = messages.getMessage('info.someRows', [count(rows.length), count(total)]);
    throw messages.createError('error.unfinishedRun', [runId, some, object.name], [runId, runId]);
  }
  if (step.repeats === 'skip') return;
  const tokens = [step.name, object.name, count(repeated), count(total), byRun(repeats)];
  throw messages.createError('error.repeatedInsert', tokens, [repeats[0].runId]);
}

function byRun(repeats: Repeats[]): string {
  const named = repeats.map(({ runId, rows }) => messages.getMessage('info.fromRun', [count(rows.length), runId]));
  return firstFew(named, MOST_RUNS_NAMED);
}
