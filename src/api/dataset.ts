import { type DatasetResult, exportDataset } from '../dataset/exportDataset.js';
import { messages } from '../dataset/messages.js';
import type { Migration } from '../model/plan.js';
import { parsePlan, readPlanFile } from '../plan/planFile.js';
import type { CallHost } from './host.js';

export type { DatasetResult };

/** The records are those of a `migration`, or of the one in a plan file. */
export type DatasetRequest = {
  migration?: Migration;
  planFile?: string;
  folder: string;
  /** Replaces files that somebody has edited, another plan, or a dataset that was masked with another key. */
  force?: boolean;
};

export async function writeDataset(host: CallHost, request: DatasetRequest): Promise<DatasetResult> {
  const { planFile, folder, force } = request;
  const { migration } = planFile
    ? await readPlanFile(planFile)
    : parsePlan({ migration: request.migration }, 'The export');
  if (!migration) throw messages.createError('error.notAMigration', [planFile], [], 2);
  const org = await host.connect();
  const { state, signal, onEvent } = host;
  const onReading = (object: string): void => onEvent?.({ type: 'reading', step: { name: object, file: object } });
  return host.untilAborted([org], async () =>
    exportDataset(org, migration, { folder, force, state, signal, onReading, confirm: host.confirmReplacing(force) }),
  );
}
