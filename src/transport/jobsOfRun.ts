// What the journal alone can tell. Apart from the transports, so that `status` loads none of them.
import type { Api } from '../model/plan.js';
import type { JobApi, Journal } from '../store/journal.js';

export const isBulk = (api: JobApi): api is Api => api === 'bulk1' || api === 'bulk2';

/** Driving the run would learn or tidy something in the org, even with no row left to send. */
export const hasWorkInOrg = (journal: Journal): boolean =>
  journal.hasOpenAttempts || journal.jobs().some(({ isOpen }) => isOpen);

/** The API that each step last used, by its index. An undelete or an upload has no choice of one. */
export const apisOfSteps = (journal: Journal): Map<number, Api> =>
  new Map(journal.jobs().flatMap(({ step, api }) => (isBulk(api) ? [[step, api]] : [])));
