import { type Analysis, analyze } from '../analysis/analyze.js';
import type { TimedBatch } from '../analysis/forecast.js';
import { type Outline, outlineOf } from '../analysis/outline.js';
import { withPreview } from '../analysis/preview.js';
import type { Inference } from '../draft/draftStep.js';
import { previewMigration } from '../migration/preview.js';
import type { MigrationPreview } from '../migration/summary.js';
import { type CallHost, messages } from './host.js';
import { type Load, openLoad } from './load.js';

/** What a drafted step leaves for the user to settle. */
export type Todo = { step: string; text: string };

export type PlanOutcome = (
  (Outline & { inferences: Inference[] }) | { inferences: Inference[]; todo: Todo[] } | { migration: MigrationPreview }
) & {
  /** Where a converted plan behaves unlike the tool that it came from. */
  differences?: Inference[];
};

export async function planLoad(host: CallHost, load: Load): Promise<PlanOutcome> {
  const { plan, org, source } = await openLoad(host, load);
  host.markStart();
  return host.untilAborted(source ? [org, source] : [org], async () => {
    if (plan.migration && source)
      return { migration: await previewMigration(host.state, plan.migration, { source, target: org }) };
    return withPreview(host, plan, org, async (preview) => {
      for (const message of preview.warnings) host.onEvent?.({ type: 'warning', message });
      return { ...(await outlineOf(preview)).outline, inferences: [] };
    });
  });
}

export async function analyzeLoad(host: CallHost, load: Load): Promise<Analysis & { timeline: TimedBatch[] }> {
  const { plan, org } = await openLoad(host, load);
  host.markStart();
  if (plan.migration) throw messages.createError('error.notForMigrations');
  const { analysis, timeline } = await host.untilAborted([org], async () => withPreview(host, plan, org, analyze));
  return { ...analysis, timeline };
}
