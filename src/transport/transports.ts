import { unlessRefused } from '../model/errors.js';
import type { OrgClient } from '../salesforce/client.js';
import type { JobApi, Journal } from '../store/journal.js';
import { BulkTransport } from './bulk/bulkTransport.js';
import { Bulk1 } from './bulk1/bulk1Api.js';
import { Bulk2 } from './bulk2/bulk2Api.js';
import type { BulkApis } from './bulkApi.js';
import { isBulk, usedRest } from './jobsOfRun.js';
import { RestTransport } from './rest/restTransport.js';
import { Router } from './router.js';
import { UndeleteTransport } from './soap/undeleteTransport.js';
import type { LoadSpec, Transport, TransportHost } from './transport.js';
import { UploadTransport } from './upload/uploadTransport.js';

export { apisOfSteps, hasWorkInOrg } from './jobsOfRun.js';

const bulkApisOf = (client: OrgClient): BulkApis => ({ bulk1: new Bulk1(client), bulk2: new Bulk2(client) });

/** The transport of a run, which serves every operation and API that a step can have. */
export function openTransport(host: TransportHost): Transport {
  const bulk = new BulkTransport(host, bulkApisOf(host.client));
  const [soap, upload] = [new UndeleteTransport(host), new UploadTransport(host, bulk)];
  return new Router({ bulk1: bulk, bulk2: bulk, rest: new RestTransport(host), soap, upload }, apiFor);
}

const apiFor = ({ operation, hasFiles, api = 'bulk1' }: LoadSpec): JobApi =>
  operation === 'undelete' ? 'soap' : hasFiles ? 'upload' : api;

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
