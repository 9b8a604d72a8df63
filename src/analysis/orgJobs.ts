import type { BulkApiName } from '../model/plan.js';
import type { OrgClient } from '../salesforce/client.js';
import { jobPages } from '../salesforce/jobList.js';
import { type Allowances, readAllowances } from '../salesforce/limits.js';
import type { StateFolder } from '../store/stateFolder.js';

export type OrgJob = {
  id: string;
  api: BulkApiName;
  object: string;
  operation: string;
  state: string;
  createdDate: string;
  /** The run in this state folder that made it. */
  runId?: string;
};

export type OrgJobs = { jobs: OrgJob[]; allowances: Allowances };

/** The org's load jobs, newest first, whoever made them. */
export async function orgJobs(state: StateFolder, client: OrgClient): Promise<OrgJobs> {
  const runOfJob = new Map(
    state.index
      .runIds()
      .flatMap(
        (runId) => state.lookAt(runId, (store) => store.journal.jobs().map(({ id }) => [id, runId] as const)) ?? [],
      ),
  );
  const jobs = (await Array.fromAsync(jobPages(client)))
    .flat()
    .map(({ id, jobType, object, operation, state, createdDate }): OrgJob => ({
      id,
      api: jobType === 'Classic' ? 'bulk1' : 'bulk2',
      object,
      operation,
      state,
      createdDate,
      runId: runOfJob.get(id),
    }))
    .sort((one, other) => other.createdDate.localeCompare(one.createdDate));
  return { jobs, allowances: await readAllowances(client) };
}
