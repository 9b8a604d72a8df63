import { LostReply, type OrgRefusal } from '../../model/errors.js';
import type { OrgClient } from '../../salesforce/client.js';
import { asText } from '../../salesforce/reply.js';
import { isBatchQuota } from '../bulk/batchErrors.js';
import { type BatchStatus, MOST_SHORT_READS, orRefusal, wasAbortedIdle } from '../bulkApi.js';
import { EchoFile } from './echoFile.js';

export type EndedJob = { path: string; lines: number; status: BatchStatus; keyColumn?: string };

export type JobFiles = {
  files: EchoFile[];
  /** The lines that no file echoes were surely not saved. */
  restIsUnsent: boolean;
  refusal?: OrgRefusal;
};

export const echoesIn = (files: EchoFile[]): number => files.reduce((sum, file) => sum + file.results.length, 0);

const isForbidden = ({ status, errorCode }: OrgRefusal): boolean =>
  status === 403 || /^(ExceededQuota|InvalidUser|FeatureNotEnabled)$/.test(errorCode);

/**
 * Fetches what the org says of a job's lines. A count that is too low can agree with a file that is cut short, so the
 * count alone never shows that a line is unsent: the org must list it, or have a reason to list nothing.
 */
export async function fetchJobFiles(client: OrgClient, job: EndedJob): Promise<JobFiles> {
  const { lines, status } = job;
  const { state, rowsProcessed, rowsFailed, mayStillRun, message } = status;
  const isWhole = state === 'completed' && rowsProcessed === lines;
  const files: EchoFile[] = [];
  let refusal: OrgRefusal | undefined;
  const fetch = async (name: string, expected: number): Promise<void> => {
    if (isWhole && expected === 0) return;
    const got = await orRefusal(fetchFile(client, job, name, { expected, isWhole }));
    if (got.file) files.push(got.file);
    // The org may refuse a file for having no rows to give.
    if (got.refusal && (expected > 0 || isForbidden(got.refusal))) refusal ??= got.refusal;
  };

  await fetch('successfulResults', rowsProcessed - rowsFailed);
  await fetch('failedResults', rowsFailed);
  const reached = echoesIn(files);
  // A job that may still run lists as unprocessed the very rows that it is saving.
  if (mayStillRun || reached >= lines) return { files, restIsUnsent: false, refusal };

  const countAgrees = state !== 'completed' && !refusal && reached === rowsProcessed;
  // Rows over the day's allowance, and those of a job that never started, are in no file.
  const mayListNone = countAgrees && (isBatchQuota(message) || wasAbortedIdle(status));
  await fetch('unprocessedrecords', countAgrees && !mayListNone ? lines - reached : 0);
  return { files, restIsUnsent: mayListNone && !refusal && echoesIn(files) === reached, refusal };
}

async function fetchFile(
  client: OrgClient,
  { path, keyColumn }: EndedJob,
  name: string,
  { expected, isWhole }: { expected: number; isWhole: boolean },
): Promise<EchoFile> {
  let shortReads = 0;
  return client.send({ path: `${path}/${name}`, headers: { accept: 'text/csv' }, insists: true }, async (reply) => {
    const file = new EchoFile(await asText(reply), expected, keyColumn);
    if (file.results.length < expected && (isWhole || ++shortReads < MOST_SHORT_READS))
      throw new LostReply('a result file is cut short');
    return file;
  });
}
