import { copyFileSync, existsSync } from 'node:fs';
import { adaptColumns } from '../migration/columns.js';
import type { Step } from '../model/plan.js';
import type { OrgSchema } from '../salesforce/describe.js';
import type { StoredRows } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { bindLayout } from '../mapping/columns/bindLayout.js';
import { isExport } from '../mapping/columns/exportedColumns.js';
import { mapColumns, type MappedColumns } from '../mapping/columns/mapColumns.js';
import { useRealNames } from '../mapping/columns/realNames.js';
import { openStepFile } from '../mapping/columns/openStepFile.js';
import { linkSteps } from './linkSteps.js';
import { profileOf, readStep } from './readStep.js';
import { refusingOtherOrgs } from './resultOrigin.js';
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
    if (!rows) await useRealNames(store.record.plan.steps[index], schema);
    const step = storedStep(store, index);
    const source = rows ? undefined : await openStepFile(step, step.file, schema);
    const mapping = source
      ? mapColumns(step, source.header, schema, { isExport: isExport(source) })
      : bindStoredStep(step, rows as StoredRows, schema);
    const mapped = await mapping.catch((error: unknown) => {
      // A cancel sends nothing, so a field that the org has lost since must not keep it from settling what was sent.
      if (source || !store.isCancelRequested) throw error;
      return { bindings: [], warnings: [], notes: [] };
    });
    opened.push({ step, source, ...mapped });
  }

  const steps: StepRows[] = [];
  for (const [index, { step, source, bindings, warnings, notes }] of opened.entries()) {
    if (source) {
      events.onReading?.(step);
      const fileName = `step-${index}.rows`;
      const read = await readStep(
        step,
        refusingOtherOrgs(source, bindings, store.record.org.id),
        bindings,
        store.pathOf(fileName),
      );
      if (step.mapping && existsSync(step.mapping)) copyFileSync(step.mapping, mappingCopy(store, index));
      store.record.steps[index].rows = { ...read.stored, fileName };
      store.record.notes.push(...notes, ...read.notes);
      store.save();
      for (const warning of [...source.warnings, ...warnings, ...read.warnings, ...notes, ...read.notes])
        events.onWarning?.(warning);
    }
    const stored = store.record.steps[index].rows as StoredRows;
    const object = await schema.describe(step.object);
    steps.push(new StepRows(index, step, object, { bindings, stored }, store.rowFile(stored), store.outcomes(index)));
  }
  for (const rows of steps) rows.laterSteps = steps.slice(rows.index + 1);
  const ordered = linkSteps(steps);
  if (store.record.plan.migration) await adaptColumns(ordered, schema);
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
