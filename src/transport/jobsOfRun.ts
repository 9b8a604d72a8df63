// What the journal alone can tell. Apart from the transports, so that `status` loads none of them.
import type { Api, BulkApiName } from '../model/plan.js';
import type { JobApi, Journal } from '../store/journal.js';

export const isBulk = (api: JobApi): api is BulkApiName => api === 'bulk1' || api === 'bulk2';

/** Driving the run would learn or tidy something in the org, even with no row left to send. */
export const hasWorkInOrg = (journal: Journal): boolean =>
  journal.hasOpenAttempts || journal.jobs().some(({ isOpen }) => isOpen);

export const usedRest = (journal: Journal, step: number): boolean =>
  journal.jobs().some((job) => job.step === step && job.api === 'rest');

/** For each step, by its index, the Bulk API that it last used, or else REST. An undelete or an upload has no choice. */
export function apisOfSteps(journal: Journal): Map<number, Api> {
  const apis = new Map<number, Api>();
  for (const { step, api } of journal.jobs())
    if (isBulk(api) || (api === 'rest' && !apis.has(step))) apis.set(step, api);
  return apis;
}
