import type { RunReview } from '../analysis/afterRun.js';
import { fillResultFiles, type ResultFile } from '../results/resultFiles.js';
import { type ResultRow, resultRows } from '../results/resultRows.js';
import { findRun, withRun } from '../run/findRun.js';
import { reportOf, type RunReport } from '../run/report.js';
import { type OpenOutput, writeOutputs } from '../store/outputSet.js';
import type { CallHost } from './host.js';

export type ResultsRequest = {
  /** Default: the newest run. */
  runId?: string;
  /** Gets a file for each step and outcome. */
  folder?: string;
  /** Writes further files, such as a report, which get their names together with the others. */
  alongside?: (review: RunReview, open: OpenOutput) => Promise<void>;
  /** Replaces files that somebody has edited. */
  force?: boolean;
};

export type WrittenResults = RunReport & { files: ResultFile[] };

export const writeResults = async (
  host: CallHost,
  { runId, folder, alongside, force }: ResultsRequest,
): Promise<WrittenResults> =>
  withRun(host.state, runId, async (store) => {
    const fill = async (open: OpenOutput): Promise<WrittenResults> => {
      if (alongside) await alongside(await (await import('../analysis/afterRun.js')).reviewRun(store), open);
      return { ...reportOf(store), files: folder ? await fillResultFiles(open, store, folder) : [] };
    };
    return store.atOneMoment(async () => writeOutputs(host.state, fill, host.confirmReplacing(force)));
  });

export async function* readResults(host: CallHost, runId?: string): AsyncGenerator<ResultRow> {
  const store = await host.call(({ state }) => findRun(state, runId));
  try {
    store.freeze();
    for (const row of resultRows(store)) {
      host.signal?.throwIfAborted();
      yield row;
    }
  } finally {
    store.close();
  }
}
