import { bindLayout } from '../mapping/columns/bindLayout.js';
import { mapColumns, type MappedColumns } from '../mapping/columns/mapColumns.js';
import type { Step } from '../model/plan.js';
import { applyFilter } from '../rows/applyFilter.js';
import { profileOf } from '../rows/readStep.js';
import { StepRows } from '../rows/stepRows.js';
import type { OrgSchema } from '../salesforce/describe.js';
import type { StoredRows } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { keepEarlierValues } from './earlierReadings.js';
import { linkSteps } from './linkSteps.js';
import type { PlanProvider } from './planProvider.js';
import { withCopiedTables } from './tableCopies.js';

export const mappingCopy = (store: RunStore, index: number): string => store.pathOf(`step-${index}.sdl`);

/** The step as the run keeps it, which needs none of the user's files once they are read. */
export function storedStep(store: RunStore, index: number): Step {
  const step = withCopiedTables(store, index);
  return step.mapping && store.record.steps[index].rows ? { ...step, mapping: mappingCopy(store, index) } : step;
}

/** The steps of a run that holds all its rows, parents first. */
export async function openSteps(store: RunStore, schema: OrgSchema, provider?: PlanProvider): Promise<StepRows[]> {
  const steps: StepRows[] = [];
  for (const [index, { rows }] of store.record.steps.entries()) {
    const open = async (step: Step, stored: StoredRows): Promise<StepRows> => {
      const { bindings } = await bindStoredStep(step, stored, schema).catch((error: unknown) => {
        // A cancel sends nothing, so a field that the org has lost since must not keep it from settling what was sent.
        if (!store.isCancelRequested) throw error;
        return { bindings: [] };
      });
      const object = await schema.describe(step.object);
      return new StepRows(index, step, object, { bindings, stored }, store.rowFile(stored), store.outcomes(index));
    };
    steps.push(await open(storedStep(store, index), rows as StoredRows));
    await keepEarlierValues(steps[index], rows as StoredRows, open);
  }
  for (const rows of steps) await applyFilter(rows);
  for (const rows of steps) rows.laterSteps = steps.slice(rows.index + 1);
  const ordered = await linkSteps(steps);
  await provider?.adapt?.(ordered, schema, store);
  return ordered;
}

/** The bindings of a step whose rows have been read. Where it has no layout yet, it keeps the one that is found now. */
export async function bindStoredStep(step: Step, stored: StoredRows, schema: OrgSchema): Promise<MappedColumns> {
  const { header } = stored;
  const profile = profileOf(stored);
  if (profile.layout) {
    const object = await schema.describe(step.object);
    return { bindings: await bindLayout({ step, header, object, schema }, profile.layout), warnings: [], notes: [] };
  }
  const mapped = await mapColumns(step, header, schema, { isLegacy: profile.layout === undefined });
  profile.layout = mapped.bindings[0].layout;
  return mapped;
}
