import { isUnknownJob, type SentBatch } from '../../transport/bulkApi.js';
import type { Attempt } from '../../store/journal.js';
import type { RunContext } from '../context.js';

/** Stands for a batch in a job that the org has purged. Polling it finds that its fate cannot be learned. */
const PURGED = 'purged';

export const sentBatch = ({ store }: RunContext, attempt: Attempt): SentBatch => ({
  lines: attempt.manifest.rows.length,
  evidence: () => store.journal.evidenceOf(attempt),
});

/**
 * Settles whether the org has each of `doubted`, all of one job. A request whose reply was lost may still land, so the
 * job is closed first. Afterwards an attempt has a batch Id, or is gone from the journal.
 */
export async function fence(context: RunContext, doubted: Attempt[]): Promise<void> {
  const { journal } = context.store;
  const [{ api, jobId }] = doubted;
  const batchIds = await context.apis[api]
    .fence(
      jobId,
      doubted.map((attempt) => sentBatch(context, attempt)),
      journal.batchIdsOf(jobId),
    )
    .catch((error: unknown) => {
      if (!isUnknownJob(error)) throw error;
      return doubted.map(() => (api === 'bulk2' ? jobId : PURGED));
    });
  doubted.forEach((attempt, place) => {
    const batchId = batchIds[place];
    if (batchId) journal.accept(attempt, batchId);
    else journal.forget(attempt);
  });
  journal.markClosed(jobId);
}
