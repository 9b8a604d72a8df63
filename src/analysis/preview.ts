import type { SfError } from '@salesforce/core';
import type { Plan } from '../model/plan.js';
import { planLocks } from '../locks/lockPlan.js';
import { readPlan, type ReadingEvents } from '../rows/readPlan.js';
import { mainPass } from '../rows/rounds/pass.js';
import { prepareRound, type Round } from '../rows/rounds/round.js';
import { RoundPicker, type Selection } from '../rows/rounds/roundPicker.js';
import type { StepRows } from '../rows/stepRows.js';
import { refuseTooFewBatches } from '../run/preflight.js';
import { RepeatGuard } from '../run/repeats/guard.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Allowances, readAllowances } from '../salesforce/limits.js';
import { RunIndex } from '../store/runIndex.js';
import { newRunRecord } from '../store/runRecord.js';
import { RunStore } from '../store/runStore.js';
import type { OrgShape } from './forecast.js';
import { refusalOf } from './refusal.js';
import { orgShapeOf, type StepSpeed, stepSpeedOf } from './speed.js';

export type StepPreview = {
  rows: StepRows;
  round: Round;
  repeatedKeys: number[][];
  speed: StepSpeed;
};

/** A load as `run` would have it just before its first batch. The steps are in load order. */
export type Preview = {
  org: ConnectedOrg;
  store: RunStore;
  index: RunIndex;
  steps: StepPreview[];
  allowances: Allowances;
  shape: OrgShape;
  warnings: string[];
  /** Why `run` would not start. */
  refusals: SfError[];
  /** What the preparation took, which a run spends again. */
  spent: { ms: number; apiCalls: number };
};

const NO_ROWS: Selection = { firstRows: new Uint32Array(), repeats: new Map(), isCut: () => false };

/** Prepares every step as `run` does, in a scratch store that lasts while `use` runs. Nothing is sent. */
export async function withPreview<T>(
  plan: Plan,
  org: ConnectedOrg,
  events: Pick<ReadingEvents, 'onReading'>,
  use: (preview: Preview) => T | Promise<T>,
): Promise<T> {
  const before = { ms: performance.now(), apiCalls: org.client.apiCalls };
  const store = RunStore.scratch(newRunRecord(plan, org.client.session));
  const index = new RunIndex();
  try {
    const warnings: string[] = [];
    const linked = await readPlan(store, org.schema, { ...events, onWarning: (warning) => warnings.push(warning) });
    // Before the rounds are prepared, which leave out the rows that the guard skips.
    const refusals = [
      ...(await refusalOf(async () => (await RepeatGuard.check({ store, org }, linked, index)).settle())),
      ...(await refusalOf(() => refuseTooFewBatches(linked))),
    ];
    const history = index.speedsOf(org.client.session.orgId);
    const steps: StepPreview[] = [];
    for (const rows of linked) {
      const pass = mainPass(rows);
      const locks = await planLocks(pass, org, linked.length > 1);
      const picker = await RoundPicker.of(rows);
      const round = await prepareRound(pass, picker.next({ atOnce: true }) ?? NO_ROWS, locks, org);
      const speed = stepSpeedOf(history, rows.object.name, rows.step.operation);
      steps.push({ rows, round, repeatedKeys: picker.repeatedKeys, speed });
    }
    const allowances = await readAllowances(org.client);
    const spent = { ms: performance.now() - before.ms, apiCalls: org.client.apiCalls - before.apiCalls };
    return await use({ org, store, index, steps, allowances, shape: orgShapeOf(history), warnings, refusals, spent });
  } finally {
    store.remove();
    index.close();
  }
}
