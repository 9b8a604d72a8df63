import { copyFileSync, existsSync } from 'node:fs';
import { adaptColumns } from '../migration/columns.js';
import type { Step } from '../model/plan.js';
import type { OrgSchema } from '../salesforce/describe.js';
import type { StoredRows } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { mapColumns } from '../mapping/columns/mapColumns.js';
import { openStepFile } from '../mapping/columns/openStepFile.js';
import { linkSteps } from './linkSteps.js';
import { readStep } from './readStep.js';
import { StepRows } from './stepRows.js';

export type ReadingEvents = { onReading?(step: Step): void; onWarning?(warning: string): void };

const mappingCopy = (store: RunStore, index: number): string => store.pathOf(`step-${index}.sdl`);

/** The step as the run keeps it, which needs none of the user's files once they are read. */
export function storedStep(store: RunStore, index: number): Step {
  const step = store.record.plan.steps[index];
  return step.mapping && store.record.steps[index].rows ? { ...step, mapping: mappingCopy(store, index) } : step;
}

/** Reads each source that the store does not hold yet, and gives all steps, parents first. */
export async function readPlan(store: RunStore, schema: OrgSchema, events: ReadingEvents = {}): Promise<StepRows[]> {
  // Every header is checked before any file is read, so that a mistake in the last one shows at once.
  const opened = [];
  for (const [index, { rows }] of store.record.steps.entries()) {
    const step = storedStep(store, index);
    const source = rows ? undefined : await openStepFile(step, step.file, schema);
    const mapped = await mapColumns(step, (source ?? (rows as StoredRows)).header, schema).catch((error: unknown) => {
      // A cancel sends nothing, so a field that the org has lost since must not keep it from settling what was sent.
      if (source || !store.isCancelRequested) throw error;
      return { bindings: [], warnings: [] };
    });
    opened.push({ step, source, ...mapped });
  }

  const steps: StepRows[] = [];
  for (const [index, { step, source, bindings, warnings }] of opened.entries()) {
    if (source) {
      events.onReading?.(step);
      const fileName = `step-${index}.rows`;
      const read = await readStep(step, source, bindings, store.pathOf(fileName));
      if (step.mapping && existsSync(step.mapping)) copyFileSync(step.mapping, mappingCopy(store, index));
      store.record.steps[index].rows = { ...read.stored, fileName };
      store.save();
      for (const warning of [...source.warnings, ...warnings, ...read.warnings]) events.onWarning?.(warning);
    }
    const stored = store.record.steps[index].rows as StoredRows;
    const object = await schema.describe(step.object);
    steps.push(new StepRows(index, step, object, { bindings, stored }, store.rowFile(stored), store.outcomes(index)));
  }
  const ordered = linkSteps(steps);
  if (store.record.plan.migration) await adaptColumns(ordered, schema);
  return ordered;
}

/** The bindings of a step whose rows have been read. */
export const bindStoredStep = async (
  step: Step,
  stored: StoredRows,
  schema: OrgSchema,
): ReturnType<typeof mapColumns> => mapColumns(step, stored.header, schema);
