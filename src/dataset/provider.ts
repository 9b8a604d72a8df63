import { dirname } from 'node:path';
import { adaptColumns } from '../migration/columns.js';
import { fileStepsOf } from '../migration/files/fileSteps.js';
import { claimOrgs, isScratch, keepRecordMap } from '../migration/history.js';
import { migrationNotes, migrationRisks, scratchWarnings } from '../migration/notes.js';
import type { MigrationHost } from '../migration/provider.js';
import type { MigrationScan } from '../migration/scan.js';
import { asProvided, type SourcedStep, stepsOf } from '../migration/steps.js';
import type { Dataset } from '../model/dataset.js';
import type { Step } from '../model/plan.js';
import type { PlanProvider, ProvidedStep, ReadingRun } from '../run/planProvider.js';
import type { RowSource } from '../source/rowSource.js';
import { datasetIdOf } from './heldMasks.js';
import { withIsoDates } from './isoDates.js';
import { rememberKey } from './mapChecks.js';
import { messages } from './messages.js';
import { type DatasetTable, openTables } from './openTables.js';
import { lineOf } from './readTables.js';
import { withDatasetScan } from './scanDataset.js';

type DatasetHost = Pick<MigrationHost, 'onEvent' | 'confirm'>;

/** What a written step says that holds for the steps which are made of it. */
const KEPT_KEYS = [
  ...['file', 'dateFormat', 'timeZone', 'decimalSeparator', 'nullTokens', 'undo', 'maxFailures', 'allowDuplicates'],
  ...['api', 'serial', 'batchSize', 'maxParallel', 'maxBatches', 'lockOn', 'assignmentRule'],
];

/** Loads a dataset as a migration whose source is its files. Once they are read, the run no longer needs them. */
export function datasetProvider(host: DatasetHost): PlanProvider {
  return {
    provide: async (run, read) => provide(host, run, read),
    adapt: async (steps, schema, { record }) =>
      adaptColumns(steps, schema, Object.keys(record.plan.dataset?.masked ?? {})),
    beforeContinuing(store, settings) {
      claimOrgs(store);
      for (const step of store.record.plan.dataset?.steps ?? []) Object.assign(step, settings);
    },
    beforeCleaning: keepRecordMap,
  };
}

async function provide(
  host: DatasetHost,
  run: ReadingRun,
  read: (steps: ProvidedStep[]) => Promise<void>,
): Promise<void> {
  const { store, org } = run;
  const { record } = store;
  const dataset = (record.plan.dataset = { steps: record.plan.steps, ...(record.plan.dataset as Dataset) });
  record.source = { ...record.org, id: `dataset-${dataset.id}`, username: dirname(dataset.steps[0].file) };
  record.isIdempotent = true;
  store.save();
  claimOrgs(store);

  const tables: DatasetTable[] = [];
  for (const table of await openTables(dataset.steps, org.schema)) tables.push(await withIsoDates(table, run.signal));
  const onReading = (object: string): void => host.onEvent?.({ type: 'reading', step: tableOf(tables, object).step });
  await withDatasetScan(run, { dataset, tables, onReading }, async (scan) => {
    const { summary } = scan;
    const overwrites =
      Object.keys(dataset.masked ?? {}).length > 0 &&
      dataset.id === datasetIdOf(summary.target.id, tables[0].object.name) &&
      summary.objects.some(({ toUpdate }) => toUpdate > 0)
        ? [messages.getMessage('risk.ownSource')]
        : [];
    for (const message of overwrites) host.onEvent?.({ type: 'warning', message });
    const risks = [...migrationRisks(summary), ...overwrites];
    if (!isScratch(store) && !record.consent.noPrompt && risks.length > 0) {
      if (!host.confirm) throw messages.createError('error.needsConsent', [risks.join(' ')], [], 2);
      if (!(await host.confirm({ type: 'migration', summary }))) throw messages.createError('error.declined');
    }
    record.notes = migrationNotes(summary);
    const warnings = [
      ...tables.flatMap(({ file }) => file.warnings ?? []),
      ...(isScratch(store) ? scratchWarnings(store, scan) : []),
    ];
    const { steps: fileSteps } = await fileStepsOf(scan, store);
    await read([...writtenSteps(scan, tables, warnings), ...fileSteps].map(asProvided));
    rememberKey(scan, dataset);
  });
  store.save();
}

const tableOf = (tables: DatasetTable[], name: string): DatasetTable =>
  tables.find(({ object }) => object.name === name) as DatasetTable;

/** A migration's steps, with the file and the lines that a person would look for. */
const writtenSteps = (scan: MigrationScan, tables: DatasetTable[], warnings: string[]): SourcedStep[] =>
  stepsOf(scan).map(({ step, source }, index) => {
    const written = tableOf(tables, step.object).step;
    const kept = Object.entries(written).filter(([key, value]) => KEPT_KEYS.includes(key) && value !== undefined);
    const rows: RowSource = {
      ...source,
      name: written.file,
      warnings: index === 0 ? warnings : [],
      read: async (onRow) => source.read((cells) => onRow(cells, lineOf(scan.subset, cells[0]))),
    };
    return { step: { ...step, ...(Object.fromEntries(kept) as Partial<Step>) }, source: rows };
  });
