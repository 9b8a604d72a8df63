import { openStepFile } from '../mapping/columns/openStepFile.js';
import { useRealNames } from '../mapping/columns/realNames.js';
import type { Step } from '../model/plan.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { OrgSchema } from '../salesforce/describe.js';
import type { RowSource } from '../source/rowSource.js';
import type { RunStore } from '../store/runStore.js';
import { messages } from './messages.js';

export type ProvidedStep = {
  step: Step;
  open(): Promise<RowSource>;
  /** Its values are as an org writes them, so no column's format needs finding. */
  isRegular?: boolean;
};

/** A run that has yet to read its rows. */
export type ReadingRun = { store: RunStore; org: ConnectedOrg; signal?: AbortSignal };

/** Gives a run its steps and their rows, and hears what was saved. */
export type PlanProvider = {
  /** The sources need to last only until `read` has ended. From then on the run holds their rows. */
  provide(run: ReadingRun, read: (steps: ProvidedStep[]) => Promise<void>): Promise<void>;
  /** Changes how the steps' columns are read, each time that the run is opened. */
  adapt?(steps: StepRows[], schema: OrgSchema, store: RunStore): Promise<void>;
  /** May refuse to let the run go on. `settings` are about to replace those of its steps. */
  beforeContinuing?(store: RunStore, settings: Partial<Step>): void;
  /** A retry is about to send the failed rows again. It may throw to refuse. */
  beforeRetrying?(run: ReadingRun, options: { noPrompt?: boolean }): Promise<void>;
  /** Keeps what it needs of the run's outcomes, before the run's folder goes. */
  beforeCleaning?(store: RunStore): void;
};

/** The steps are those of the run's plan. Each reads its file, unless `sources` has its rows by its place in the plan. */
export const plannedSteps = (sources: Array<ProvidedStep['open'] | undefined> = []): PlanProvider => ({
  async provide({ store: { record }, org }, read) {
    await org.schema.fetchAhead(record.plan.steps.map(({ object }) => object));
    for (const [index, step] of record.plan.steps.entries())
      if (!record.steps[index].rows) await useRealNames(step, org.schema);
    await read(
      record.plan.steps.map((step, index) => ({
        step,
        open: sources[index] ?? (async () => openRowsOf(step, org)),
      })),
    );
  },
});

async function openRowsOf(step: Step, org: ConnectedOrg): Promise<RowSource> {
  if (step.where !== undefined) return (await import('./orgRecords.js')).openOrgRecords(org, step.object, step.where);
  if (step.isFromScript) throw messages.createError('error.rowsAreGone', [step.name]);
  return openStepFile(step, step.file, org.schema);
}
