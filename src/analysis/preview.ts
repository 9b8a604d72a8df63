import type { SfError } from '@salesforce/core';
import { planLocks } from '../locks/lockPlan.js';
import type { Plan } from '../model/plan.js';
import type { LineKeeper } from '../rows/rounds/lines.js';
import { linkingPass, mainPass, type Pass } from '../rows/rounds/pass.js';
import { RoundPicker, type Selection } from '../rows/rounds/roundPicker.js';
import type { StepRows } from '../rows/stepRows.js';
import { undoLimitsOf } from '../run/history/limits.js';
import type { Host } from '../run/host.js';
import { openSteps } from '../run/openSteps.js';
import { refuseTooFewBatches } from '../run/preflight.js';
import { prepareRound, type Round } from '../run/prepareRound.js';
import { readSources } from '../run/readSources.js';
import { RepeatGuard } from '../run/repeats/guard.js';
import { hasEarlierLoads } from '../run/repeats/loads.js';
import { mayRepeat } from '../run/repeats/remember.js';
import { chooseApi } from '../run/sending/chooseApi.js';
import { refuseSuspectColumns } from '../run/suspectColumns.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Allowances, readAllowances } from '../salesforce/limits.js';
import { newRunRecord, type RunRecord } from '../store/runRecord.js';
import { RunStore } from '../store/runStore.js';
import type { OrgShape } from './forecast.js';
import { refusalOf } from './refusal.js';
import { orgShapeOf, type StepSpeed, stepSpeedOf } from './speed.js';
import { standIn } from './standIns.js';

export type StepPreview = {
  rows: StepRows;
  round: Round;
  repeatedKeys: number[][];
  speed: StepSpeed;
  /** Whether its rows start by REST, and whether its second pass does. */
  byRest: { rows: boolean; links: boolean };
};

/** A load as `run` would have it just before its first batch. The steps are in load order. */
export type Preview = {
  org: ConnectedOrg;
  store: RunStore;
  steps: StepPreview[];
  allowances: Allowances;
  shape: OrgShape;
  warnings: string[];
  /** Why `run` would not start. */
  refusals: SfError[];
  /** What the start and the preparation take in a run. */
  spent: { ms: number; apiCalls: number };
};

const NO_ROWS: Selection = { firstRows: new Uint32Array(), repeats: new Map(), isCut: () => false };

/** A load that has been read and checked as `run` does it. The steps are in load order. */
export type ScratchLoad = Pick<Preview, 'store' | 'warnings' | 'refusals'> & {
  steps: StepRows[];
  /** The rows were hashed to compare them with earlier runs'. A run hashes them even when there are none. */
  isGuarded: boolean;
};

/** Reads a load into a scratch store that lasts while `use` runs. */
export async function withScratchLoad<T>(
  host: Host,
  record: RunRecord,
  org: ConnectedOrg,
  use: (load: ScratchLoad) => Promise<T>,
): Promise<T> {
  const store = host.state.scratchRun(record);
  try {
    const warnings: string[] = [];
    const provider = await host.providerOf(store.record);
    await readSources({ store, org, signal: host.signal }, provider, (event) =>
      event.type === 'warning' ? warnings.push(event.message) : host.onEvent?.(event),
    );
    const steps = await openSteps(store, org.schema, provider);
    // Before the rounds are prepared, which leave out the rows that the guard skips.
    const isGuarded = hasEarlierLoads(store);
    const refusals = [
      ...(isGuarded ? await refusalOf(async () => (await RepeatGuard.check(store, org, steps)).settle()) : []),
      ...(await refusalOf(() => refuseTooFewBatches(steps))),
    ];
    for (const rows of steps) refusals.push(...(await refusalOf(async () => refuseSuspectColumns(rows, org))));
    return await use({ store, steps, warnings, refusals, isGuarded });
  } finally {
    store.remove();
  }
}

/** Prepares every step as `run` does. Nothing is sent. */
export async function withPreview<T>(
  host: Host,
  plan: Plan,
  org: ConnectedOrg,
  use: (preview: Preview) => T | Promise<T>,
): Promise<T> {
  const before = { ms: performance.now(), apiCalls: org.client.apiCalls };
  const record = newRunRecord(plan, org.client.session);
  return withScratchLoad(host, record, org, async ({ store, steps: linked, warnings, refusals, isGuarded }) => {
    const history = host.state.index.speedsOf(org.client.session.orgId);
    const steps: StepPreview[] = [];
    let hashingMs = 0;
    for (const rows of linked) {
      // Every parent is resolved and named at once, so that the findings can speak of it.
      const pass = { ...mainPass(rows), waiting: new Map() };
      const locks = { ...(await planLocks(pass, org, linked.length > 1)), needsId: () => true, keepsNames: true };
      const picker = await RoundPicker.of(rows, org);
      const cpuBefore = process.cpuUsage();
      const round = await prepareRound(pass, picker.next({ atOnce: true }) ?? NO_ROWS, locks, org, {
        keepLines: measuringOnly,
        standIn,
      });
      // Hashing is one more pass over the rows, much like this one without its queries.
      if (!isGuarded && mayRepeat(rows.step)) hashingMs += process.cpuUsage(cpuBefore).user / 1000;
      for (const limit of await undoLimitsOf(rows, org)) store.note(limit);
      const speed = stepSpeedOf(history, rows.object.name, rows.step.operation);
      const isByRest = async (each: Pass): Promise<boolean> => (await chooseApi(each, org)) === 'rest';
      const byRest = { rows: await isByRest(pass), links: await isByRest(linkingPass(rows)) };
      steps.push({ rows, round, repeatedKeys: picker.repeatedKeys, speed, byRest });
    }
    const allowances = await readAllowances(org.client);
    const ms = (host.startMs ?? 0) + performance.now() - before.ms + hashingMs;
    const spent = { ms, apiCalls: org.client.apiCalls - before.apiCalls };
    return use({ org, store, steps, allowances, shape: orgShapeOf(history), warnings, refusals, spent });
  });
}

/** Nothing can be sent from it: it keeps only the lines' average size. */
export function measuringOnly(): LineKeeper {
  let [lines, length] = [0, 0];
  return {
    append(_, values) {
      lines++;
      for (const value of values) length += value.length + 1;
    },
    bytesOf: () => length / lines,
    join: () => Buffer.alloc(0),
    seal() {},
    remove() {},
  };
}
