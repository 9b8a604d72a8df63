import { copyFileSync, existsSync } from 'node:fs';
import { isExport } from '../mapping/columns/exportedColumns.js';
import { mapColumns } from '../mapping/columns/mapColumns.js';
import { clockOf } from '../mapping/shaping/shaping.js';
import { readStep } from '../rows/readStep.js';
import { refusingOtherOrgs } from '../rows/resultOrigin.js';
import type { Host } from './host.js';
import { mappingCopy } from './openSteps.js';
import type { PlanProvider, ProvidedStep, ReadingRun } from './planProvider.js';
import { copyTables } from './tableCopies.js';

const UNBOUND = { bindings: [], warnings: [], notes: [] };

/** Copies into the run each of the provider's sources that it does not hold yet. */
export async function readSources(run: ReadingRun, provider: PlanProvider, onEvent: Host['onEvent']): Promise<void> {
  const { store, org, signal } = run;
  const read = async (provided: ProvidedStep[]): Promise<void> => {
    const { record } = store;
    record.steps = provided.map(({ step }, index) => (step === record.plan.steps[index] ? record.steps[index] : {}));
    record.plan.steps = provided.map(({ step }) => step);

    // Every header is checked before any source is read, so that a mistake in the last one shows at once.
    const opened = [];
    for (const [index, each] of provided.entries()) {
      if (record.steps[index].rows) continue;
      const [{ step, isRegular }, source] = [each, await each.open()];
      const mapped = isRegular
        ? UNBOUND
        : await mapColumns(step, source.header, org.schema, {
            isExport: isExport(source),
            clock: clockOf(step, record.createdAt),
          });
      opened.push({ index, step, source, isRegular, ...mapped });
    }

    for (const { index, step, source, isRegular, bindings, warnings, notes } of opened) {
      if (!isRegular) onEvent?.({ type: 'reading', step });
      const fileName = `step-${index}.rows`;
      const copied = await readStep(
        step,
        refusingOtherOrgs(source, bindings, store),
        bindings,
        store.pathOf(fileName),
        signal,
      );
      if (step.mapping && existsSync(step.mapping)) copyFileSync(step.mapping, mappingCopy(store, index));
      copyTables(store, index, bindings);
      record.steps[index].rows = { ...copied.stored, fileName };
      record.notes.push(...notes, ...copied.notes);
      store.save();
      for (const message of [...(source.warnings ?? []), ...warnings, ...copied.warnings, ...notes, ...copied.notes])
        onEvent?.({ type: 'warning', message });
    }
  };
  await provider.provide(run, read);
}
