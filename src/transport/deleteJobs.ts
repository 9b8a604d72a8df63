import type { OrgClient } from '../salesforce/client.js';
import type { Journal } from '../store/journal.js';
import { Bulk2 } from './bulk2/bulk2Api.js';

/** Deletes the copies of a run's rows that the org keeps with its jobs. It connects only if there are any. */
export async function deleteFromOrg(
  journal: Journal,
  connect: () => Promise<OrgClient>,
): Promise<{ deleted: number; left: number }> {
  const jobs = journal.jobs().filter(({ api }) => api === 'bulk2');
  let deleted = 0;
  try {
    const bulk2 = jobs.length > 0 ? new Bulk2(await connect()) : undefined;
    for (const { id } of jobs) if (await bulk2?.delete(id)) deleted++;
  } catch {
    // An org that is gone or logged out must not keep customer data on this computer, so it only ends the deleting.
  }
  return { deleted, left: jobs.length - deleted };
}
