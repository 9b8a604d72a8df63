import { resolve } from 'node:path';
import type { Connection } from '@salesforce/core';
import type { Dataset } from '../model/dataset.js';
import type { Migration, Plan, Step, StepDraft } from '../model/plan.js';
import { completePlan, parsePlan, readPlanFile } from '../plan/planFile.js';
import { plannedSteps } from '../run/planProvider.js';
import { expectingColumns } from '../run/skippedColumns.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type ObjectRows, openObjectRows } from '../source/objectRows.js';
import { newRunRecord, type RunRecord } from '../store/runRecord.js';
import { type CallHost, messages } from './host.js';

/** A step as a plan file has it, with its `file`, its `where` or else its `rows`. */
export type LoadStep = Omit<StepDraft, 'file'> & Pick<Step, 'assumedEncoding'> & { file?: string; rows?: ObjectRows };

/** A load is its `steps`, a `migration`, or a plan file that holds either. Paths are from the working folder. */
export type Load = {
  steps?: LoadStep[];
  migration?: Migration;
  /** The steps are a dataset's. */
  dataset?: Dataset;
  planFile?: string;
  /** The plan file that `steps` were read from. A retry takes the tables of values that have been completed there. */
  file?: string;
  /** The org that a migration reads. */
  source?: Connection;
  /** Each must be a column of some step's rows. */
  expectedColumns?: string[];
};

export type OpenedLoad = { plan: Plan; org: ConnectedOrg; source?: ConnectedOrg };

/** Checks a load as a plan file is checked, and tells `host` what the plan cannot hold. */
export async function openLoad(host: CallHost, load: Load): Promise<OpenedLoad> {
  const { steps = [], migration, dataset, planFile, file, source, expectedColumns } = load;
  const plan = planFile
    ? await readPlanFile(planFile)
    : { ...planOf(steps, migration, dataset), ...(file && { file: resolve(file) }) };
  if (plan.migration && !source) throw messages.createError('error.noSource');
  const sources = steps.map(
    ({ rows }, index) => rows && (async () => openObjectRows(plan.steps[index].name, rows, host.signal)),
  );
  const provider = plannedSteps(sources);
  host.given = { source, provider: expectedColumns ? expectingColumns(provider, expectedColumns) : provider };
  return { plan, org: await host.connect(), source: plan.migration && (await host.connect(source)) };
}

/** The record of a new run of the load. */
export async function recordOf({ state }: CallHost, { plan, org, source }: OpenedLoad): Promise<RunRecord> {
  // A filter may name a person, and the record must not hold it in the clear.
  plan.migration &&= (await import('../migration/filters.js')).sealFilters(plan.migration, state);
  return newRunRecord(plan, org.client.session, source?.client.session);
}

function planOf(steps: LoadStep[], migration?: Migration, dataset?: Dataset): Plan {
  if (migration) return { steps: [], migration: parsePlan({ migration }, 'The load').migration };
  const written = steps.map(({ rows, assumedEncoding: _, ...step }) => {
    // A step with `where` that was completed before has its name for a file.
    if (step.where !== undefined && !rows) return step.file === step.name ? { ...step, file: undefined } : step;
    if (!rows === !step.file) throw messages.createError('error.fileOrRows', [step.name ?? step.object]);
    // A script's numbers have one spelling.
    return rows ? { decimalSeparator: '.', ...step, file: '.' } : step;
  });
  const plan = completePlan(parsePlan({ steps: written, dataset }, 'The load').steps ?? [], process.cwd());
  plan.steps.forEach((step, index) => {
    const { rows, assumedEncoding } = steps[index];
    Object.assign(step, rows ? { file: step.name, isFromScript: true } : { assumedEncoding });
  });
  return dataset ? { ...plan, dataset } : plan;
}
