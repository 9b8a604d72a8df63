import { IngestBatch } from '../bulk/ingestBatch.js';
import { stateOf } from '../bulk/job.js';
import { closeOverdue, setState } from '../bulk/jobs.js';
import type { Org } from '../org.js';
import { seededRandom, type Random } from '../random.js';
import type { Fault, RequestKind } from './faultSpec.js';

/** What can happen to an org behind its clients' backs. */
export const INCIDENTS = {
  expireSession: (org: Org): void => org.sessions.clear(),
  /** As after 24 hours. */
  closeJobs: (org: Org): void => org.jobs.forEach((job) => closeOverdue(org, job)),
  /** As from Setup. */
  abortJobs(org: Org): void {
    for (const job of org.jobs.values()) {
      if (!/^(JobComplete|Failed)$/.test(stateOf(job))) setState(org, job, 'Aborted');
    }
  },
  /** As after seven days, by when every batch has run. */
  purgeJobs(org: Org): void {
    org.clock.advance();
    org.jobs.clear();
  },
};

/** Decides which requests meet which fault. */
export class FaultPlan {
  private readonly counts: Array<{ fault: Fault; seen: number; struck: number }>;
  private readonly random: Random;

  public constructor({ settings }: Org) {
    this.counts = settings.faults.map((fault) => ({ fault, seen: 0, struck: 0 }));
    this.random = seededRandom(settings.seed);
  }

  /** `line` is the request's method and URL. */
  public strike(kind: RequestKind | undefined, line: string): Fault | undefined {
    const matching = this.counts.filter(({ fault }) => matches(fault, kind, line));
    for (const count of matching) count.seen++;
    const hit = matching.find(({ fault: { nth, rate, times }, seen, struck }) => {
      const most = times ?? (nth && rate === undefined ? 1 : Infinity);
      return seen >= (nth ?? 1) && struck < most && this.random() < (rate ?? 1);
    });
    if (hit) hit.struck++;
    return hit?.fault;
  }
}

function matches(fault: Fault, kind: RequestKind | undefined, line: string): boolean {
  if (fault.matching && !new RegExp(fault.matching).test(line)) return false;
  // Only a request that makes batches can fail one, and only a file can be short.
  if (fault.kind === 'failBatch') return /^(POST .*\/batch|PATCH .*\/ingest\/\w+)\/?$/.test(line);
  const on = fault.on ?? (fault.kind === 'shortFile' ? 'results' : undefined);
  return on ? [on].flat().some((one) => one === kind) : fault.matching !== undefined || kind !== 'login';
}

/** Dooms the batch that a request has just made, if it made one. */
export function doomNewBatch(org: Org, path: string, fault: Fault): void {
  const batch = org.jobs.get(/750\w{15}/.exec(path)?.[0] ?? '')?.batches.at(-1);
  if (batch instanceof IngestBatch && batch.state === 'Queued' && batch.reached === 0) batch.fault = fault;
}
