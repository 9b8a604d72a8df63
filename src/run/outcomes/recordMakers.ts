import { CREATED } from '../../model/outcome.js';
import { InsertedRows } from '../../store/insertedRows.js';
import type { RunStore } from '../../store/runStore.js';
import { LONGEST_BATCH_MS } from '../../transport/landing.js';
import type { Maker } from '../../transport/transport.js';
import { earlierStep } from '../repeats/earlierStep.js';

/** The org tells its time, and stamps its records, to the second. */
const GRAIN_MS = 1000;

/** Which of some records a saved row has made. The org is watched for minutes, mostly with the same ones in question. */
class Claims {
  public readonly claimed = new Set<string>();

  private open = new Set<string>();
  /** For each place that was searched for all open Ids, its state then. */
  private readonly searched = new Map<string, string>();

  public askAbout(ids: string[]): void {
    const open = new Set(ids.filter((id) => !this.claimed.has(id)));
    if (!open.isSubsetOf(this.open)) this.searched.clear();
    this.open = open;
  }

  /** Calls `search` only where it could find something new. */
  public searchIn(place: string, state: string, search: (claim: (id: string) => void) => void): void {
    if (this.open.size === 0 || this.searched.get(place) === state) return;
    search((id) => this.open.delete(id) && this.claimed.add(id));
    this.searched.set(place, state);
  }
}

const claimsOfRuns = new WeakMap<RunStore, Claims[]>();

/** What the runs of the state folder know of some new records. `createdAt` is by Id, on this computer's clock. */
export function makersOf(
  own: RunStore,
  { step: ownStep, object }: { step: number; object: string },
  createdAt: Map<string, number>,
): Map<string, Maker> {
  const makers = new Map<string, Maker>();
  if (createdAt.size === 0) return makers;
  const { state, record } = own;
  if (!claimsOfRuns.has(own)) claimsOfRuns.set(own, []);
  const claims = ((claimsOfRuns.get(own) as Claims[])[ownStep] ??= new Claims());
  claims.askAbout([...createdAt.keys()]);

  searchOutcomes(claims, own, ownStep);
  const inserted = new InsertedRows(state, record.org.id, object);
  for (const load of state.index.loadsOf(record.org.id, object)) {
    if (!/^(in|up)sert$/.test(load.operation) || (load.runId === own.id && load.step === ownStep)) continue;
    const isKept = state.lookAt(load.runId, (store) => {
      searchOutcomes(claims, store, load.step);
      for (const id of perhapsMadeBy(store, load.step, createdAt)) makers.set(id, 'perhapsUnknownRow');
      return true;
    });
    if (isKept || !inserted.has(load)) continue;
    claims.searchIn(`${load.runId} ${load.step}`, 'cleaned', (claim) => {
      const cleaned = earlierStep(state, inserted, load);
      for (let row = 0; row < cleaned.rows; row++) claim(cleaned.idOf(row));
    });
  }
  searchOldValues(claims, own, ownStep);
  for (const id of createdAt.keys()) if (claims.claimed.has(id)) makers.set(id, 'savedRow');
  return makers;
}

/** The tally changes with every record that is made. */
function searchOutcomes(claims: Claims, store: RunStore, step: number): void {
  claims.searchIn(`${store.id} ${step}`, JSON.stringify(store.tally(step)), (claim) => {
    const outcomes = store.outcomes(step);
    outcomes.byRow.forEach((outcome, row) => outcome & CREATED && claim(outcomes.idOf(row)));
  });
}

/** A record that the step read before it sent its rows is not their work, however new it is. */
function searchOldValues(claims: Claims, store: RunStore, step: number): void {
  store.oldValues.forEach((kept, number) => {
    if (kept.step !== step) return;
    claims.searchIn(`old values ${number}`, 'sealed', (claim) => {
      const file = store.rowFile(kept);
      for (let place = 0; place < kept.count; place++) claim(file.at(place).cells[0]);
    });
  });
}

/** The records that were made while a step with unknown rows had a batch in the org. */
function perhapsMadeBy(store: RunStore, step: number, createdAt: Map<string, number>): string[] {
  const { journal } = store;
  if (store.tally(step).unknown + journal.totals(step).rowsInFlight === 0) return [];
  return [...createdAt].flatMap(([id, at]) =>
    journal.hadBatchBetween(at - LONGEST_BATCH_MS, at + 2 * GRAIN_MS) ? id : [],
  );
}
