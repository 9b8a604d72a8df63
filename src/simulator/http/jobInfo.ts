import { lastModified, stateOf, sumOf, type Batch, type Job } from '../bulk/job.js';
import type { Org } from '../org.js';

/** The keys with which both APIs begin a job's description. */
export const jobHead = (org: Org, job: Job, date: (ms: number) => string): object => ({
  id: job.id,
  operation: job.operation,
  object: job.table.name,
  createdById: org.userId,
  createdDate: date(job.createdDate),
  systemModstamp: date(lastModified(job)),
  state: stateOf(job),
  externalIdFieldName: job.key?.name,
  concurrencyMode: job.serial ? 'Serial' : 'Parallel',
  contentType: job.contentType,
});

export function processingTimes({ clock }: Org, batches: Batch[]): Record<string, number> {
  const ms = (kind: keyof Batch['seconds']): number =>
    Math.round(clock.realMs(sumOf(batches, ({ seconds }) => seconds[kind])));
  return { totalProcessingTime: ms('total'), apiActiveProcessingTime: ms('active'), apexProcessingTime: ms('apex') };
}
