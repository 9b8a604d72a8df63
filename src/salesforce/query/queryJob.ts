import { setTimeout as sleep } from 'node:timers/promises';
import { Messages, SfError } from '@salesforce/core';
import type { PageShelf } from './pageFile.js';
import type { CsvSink } from './resultFile.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'query');

export type Waiting = {
  /** Ends the waiting with its reason. A download that has begun goes on. */
  signal?: AbortSignal;
  /** How long a like job took, which saves the polls before then. */
  expectedMs?: number;
  onReady?: (waitedMs: number) => void;
};

/** A query that the org runs in the background, through either Bulk API. */
export type QueryJob = {
  id: string;
  /** Where its pages wait for their turn. */
  shelf: PageShelf;
  /** Waits for the job, gives `sink` each record once, and resolves to their number. */
  read(sink: CsvSink, waiting?: Waiting): Promise<number>;
  /** Stops the job if it still runs, and frees what it holds. Never fails, since the org drops old jobs by itself. */
  discard(): Promise<void>;
};

/** The org took a query and then did not finish it. */
export class QueryJobFailure extends SfError {
  public constructor(jobId: string, state: string, reason?: string) {
    const told = reason || messages.getMessage('info.noReason');
    const { message, name, actions } = messages.createError('error.queryJobFailed', [jobId, state, told]);
    super(message, name, actions);
  }
}

const SHORTEST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 5000;
const PAUSE_SHARE_OF_WAIT = 0.25;
/** A pause of over a second is a smaller share, since much of it would be lost. */
const LONG_PAUSES = { fromMs: 1000, share: 0.05 };

/** Asks until there is an answer. Every poll is an API call, so the pauses grow with the time waited. */
export async function poll<T>(ask: () => Promise<T | undefined>, waiting: Waiting = {}): Promise<T> {
  const { signal, expectedMs = 0, onReady } = waiting;
  const startedAt = performance.now();
  for (let pauseMs = expectedMs * (1 - PAUSE_SHARE_OF_WAIT / 2); ;) {
    await sleep(Math.max(pauseMs, SHORTEST_PAUSE_MS), undefined, { signal }).catch(() => {});
    const answer = await ask();
    const waitedMs = performance.now() - startedAt;
    if (answer !== undefined) {
      onReady?.(waitedMs);
      return answer;
    }
    signal?.throwIfAborted();
    // No pause crosses a multiple of the longest, so the end is never seen later than by polling at that fixed rate.
    pauseMs = Math.min(
      waitedMs * PAUSE_SHARE_OF_WAIT,
      Math.max(LONG_PAUSES.fromMs, waitedMs * LONG_PAUSES.share),
      LONGEST_PAUSE_MS - (waitedMs % LONGEST_PAUSE_MS),
    );
  }
}
