import { unlessRefused } from '../model/errors.js';
import type { OrgClient } from '../salesforce/client.js';
import type { Journal } from '../store/journal.js';
import { isBulk, usedRest } from './jobsOfRun.js';
import { bulkApisOf } from './transports.js';

/** When the batches of each of `steps` were in the org, by its own clock. It keeps them for a week. */
export async function orgTimesOfSteps(
  journal: Journal,
  client: OrgClient,
  steps: number[],
): Promise<Map<number, { from: number; to: number }>> {
  const [apis, times] = [bulkApisOf(client), new Map<number, { from: number; to: number }>()];
  for (const step of steps) {
    const ofCalls = timesOfCalls(journal, step);
    if (ofCalls) times.set(step, ofCalls);
    for (const [api, batches] of Map.groupBy(journal.batchesOf(step), (batch) => batch.api)) {
      if (!isBulk(api)) continue;
      for (const { createdAt, orgTime } of (await unlessRefused(apis[api].poll(batches)))?.values() ?? []) {
        const { from = Infinity, to = 0 } = times.get(step) ?? {};
        if (createdAt && orgTime) times.set(step, { from: Math.min(from, createdAt), to: Math.max(to, orgTime) });
      }
    }
  }
  return times;
}

/** A call leaves no record of itself in the org, so its start is worked out from when it was answered. */
function timesOfCalls(journal: Journal, step: number): { from: number; to: number } | undefined {
  if (!usedRest(journal, step)) return undefined;
  const answers = Float64Array.from(journal.saveTimes(step), ({ orgTime }) => orgTime).sort();
  const first = journal.timeline().find((batch) => batch.step === step);
  if (!first || answers.length === 0) return undefined;
  const from = Math.floor((answers[0] - Math.round(first.endedAt - first.sentAt)) / 1000) * 1000;
  return { from, to: answers[answers.length - 1] };
}
