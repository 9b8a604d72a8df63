import { withScratchLoad } from '../analysis/preview.js';
import { diffOf, type LoadDiff } from '../diff/diff.js';
import { messages } from '../diff/messages.js';
import { type ListedFile, type StartListing, withListings } from '../results/listing.js';
import { withRun } from '../run/findRun.js';
import { type OpenOutput, writeOutputs } from '../store/outputSet.js';
import { type Verification, verifyRun } from '../verify/verify.js';
import type { CallHost } from './host.js';
import { type Load, openLoad, recordOf } from './load.js';

type Outputs<T> = {
  /** Gets a file of the differences for each step. */
  folder?: string;
  /** Writes further files, such as a report, which get their names together with the others. */
  alongside?: (result: T, open: OpenOutput) => void;
  /** Replaces files that somebody has edited. */
  force?: boolean;
};

export type DiffOptions = Outputs<LoadDiff> & {
  /** Also finds the records that have a key which the rows lack. */
  absent?: boolean;
};

export type VerifyOptions = Outputs<Verification> & {
  /** Default: the newest run. */
  runId?: string;
};

export type DiffResult = LoadDiff & { files: ListedFile[] };
export type VerifyResult = Verification & { files: ListedFile[] };

export async function diffLoad(host: CallHost, load: Load, options: DiffOptions): Promise<DiffResult> {
  const opened = await openLoad(host, load);
  const { plan, org } = opened;
  if (options.absent && (plan.migration ?? plan.dataset)) throw messages.createError('error.absentOfCopy', [], [], 2);
  const record = await recordOf(host, opened);
  return withOutputs(host, options, async (list) =>
    host.untilAborted([org], async () =>
      withScratchLoad(host, record, org, async (scratch) => {
        const diff = await diffOf(scratch, org, { absent: options.absent, list });
        for (const message of scratch.warnings) host.onEvent?.({ type: 'warning', message });
        return diff;
      }),
    ),
  );
}

export const verify = async (host: CallHost, options: VerifyOptions): Promise<VerifyResult> =>
  withRun(host.state, options.runId, async (store) => {
    const [org, provider] = [await host.orgOf(store), await host.providerOf(store.record)];
    return withOutputs(host, options, async (list) =>
      host.untilAborted([org], async () => verifyRun(store, org, provider, list)),
    );
  });

async function withOutputs<T>(
  host: CallHost,
  { folder, alongside, force }: Outputs<T>,
  compare: (list?: StartListing) => Promise<T>,
): Promise<T & { files: ListedFile[] }> {
  const fill = async (open: OpenOutput): Promise<T & { files: ListedFile[] }> => {
    const result = await withListings(open, folder, compare);
    alongside?.(result, open);
    return result;
  };
  return writeOutputs(host.state, fill, host.confirmReplacing(force));
}
