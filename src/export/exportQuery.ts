import { EOL } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Messages, SfError } from '@salesforce/core';
import type { DELIMITERS } from '../model/choices.js';
import { OrgOutage, OrgRefusal } from '../model/errors.js';
import type { BulkApiName } from '../model/plan.js';
import { LONGEST_TIMER_MS } from '../model/timers.js';
import type { OrgClient } from '../salesforce/client.js';
import { OrgSchema } from '../salesforce/describe.js';
import { Bulk1Query, type Bulk1QueryOptions } from '../salesforce/query/bulk1Query.js';
import { Bulk2Query, type Bulk2QueryOptions } from '../salesforce/query/bulk2Query.js';
import { outlineOf } from '../salesforce/query/outline.js';
import type { QueryJob } from '../salesforce/query/queryJob.js';
import type { CsvSink } from '../salesforce/query/resultFile.js';
import { SEPARATORS } from '../source/csvLayout.js';
import { OutputFile } from '../store/outputFile.js';
import type { StateFolder } from '../store/stateFolder.js';
import { expandFields } from './expandFields.js';
import {
  copiedCsv,
  jsonArray,
  LINE_ENDINGS,
  rewrittenCsv,
  DEFAULT_CHUNK_SIZE,
  formatOf,
  type Format,
  type RESULT_FORMATS,
} from './formats.js';
import { KeptExport } from './keptExport.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.export');

export type ExportOptions = {
  soql: string;
  filePath: string;
  api: BulkApiName;
  allRows: boolean;
  chunkSize: number;
  format: (typeof RESULT_FORMATS)[number];
  columnDelimiter: (typeof DELIMITERS)[number];
  lineEnding: keyof typeof LINE_ENDINGS;
  /** Starts a CSV file with a byte-order mark, without which Excel takes it for the computer's own code page. */
  bom?: boolean;
  /** How long the org may take over the query. Without it, as long as it needs. */
  waitMinutes?: number;
  /** Queries afresh, even where the same export was stopped a short while ago. */
  restart?: boolean;
  signal?: AbortSignal;
  onProgress?(records: number): void;
  /** Hears that the export goes on with the job of a stopped one, and when that was started. */
  onResume?(queriedAt: string): void;
};

/** Only the query and the file must be given. */
export type ExportRequest = Pick<ExportOptions, 'soql' | 'filePath'> & Partial<Omit<ExportOptions, 'signal'>>;

export const withDefaults = (request: ExportRequest): ExportOptions => ({
  ...request,
  api: request.api ?? 'bulk2',
  allRows: request.allRows ?? false,
  chunkSize: request.chunkSize ?? DEFAULT_CHUNK_SIZE,
  format: request.format ?? formatOf(request.filePath),
  columnDelimiter: request.columnDelimiter ?? 'COMMA',
  lineEnding: request.lineEnding ?? (EOL === '\r\n' ? 'CRLF' : 'LF'),
});

export type ExportResult = {
  jobId: string;
  totalSize: number;
  filePath: string;
  /** Only where a stopped export was taken up: when its query was sent. The records are as they were then. */
  resumedFrom?: string;
};

const TRY_LATER_EXIT_CODE = 69;
/** An org that has stopped answering must not hold up the end. */
const TIDYING_MS = 3000;

export async function exportQuery(
  client: OrgClient,
  options: ExportOptions,
  state?: StateFolder,
): Promise<ExportResult> {
  const { filePath, api, signal } = options;
  signal?.throwIfAborted();
  const file = new OutputFile(filePath);
  const interruption = Promise.withResolvers<never>();
  const interrupt = (): void => interruption.reject(signal?.reason);
  signal?.addEventListener('abort', interrupt);
  const unlessStopped = async <T>(work: Promise<T>): Promise<T> => Promise.race([work, interruption.promise]);
  // SOQL has no semicolon at its end, but SQL habits and query editors put one there.
  const typed = options.soql.replace(/;[\s;]*$/, '').trim();
  let job: QueryJob | undefined;
  let kept: KeptExport | undefined;
  let canGoOn = false;
  try {
    const soql = await unlessStopped(expandFields(typed, new OrgSchema(client)));
    const { orgId, username, apiVersion } = client.session;
    const identity = [orgId, username, apiVersion, soql, api, jobOptions(options), resolve(filePath)];
    kept = state && KeptExport.open(state, identity);
    job = await unlessStopped(startJob(client, soql, options, kept));
    const resumedFrom = job.id === kept?.earlier?.jobId ? kept.earlier.queriedAt : undefined;
    if (resumedFrom) options.onResume?.(resumedFrom);
    if (kept?.begin(job.id, file.partialPath)) job.shelf = kept;
    const totalSize = await unlessStopped(download(job, soql, file, options));
    file.complete();
    return { jobId: job.id, totalSize, filePath, ...(resumedFrom && { resumedFrom }) };
  } catch (error) {
    canGoOn = (signal?.aborted === true || error instanceof OrgOutage) && kept?.hasPages === true;
    throw explained(error, job, canGoOn);
  } finally {
    signal?.removeEventListener('abort', interrupt);
    file.discard();
    if (canGoOn) kept?.leave();
    else {
      kept?.remove();
      await Promise.race([job?.discard(), sleep(TIDYING_MS, undefined, { ref: false })]);
    }
    client.abort(new Error('the export has ended'));
  }
}

const jobOptions = (options: ExportOptions): Bulk1QueryOptions & Bulk2QueryOptions => {
  const { allRows, chunkSize, format, columnDelimiter, lineEnding } = options;
  return { allRows, chunkSize, ...(format === 'csv' && { columnDelimiter, lineEnding }) };
};

async function startJob(client: OrgClient, soql: string, options: ExportOptions, kept?: KeptExport): Promise<QueryJob> {
  const Query = options.api === 'bulk1' ? Bulk1Query : Bulk2Query;
  const earlier = kept?.earlier && (await Query.find(client, kept.earlier.jobId));
  if (earlier && kept?.isRecent && !options.restart) return earlier;
  await earlier?.discard();
  return Query.start(client, soql, jobOptions(options));
}

async function download(job: QueryJob, soql: string, file: OutputFile, options: ExportOptions): Promise<number> {
  const format = await formatFor(options);
  let hasStarted = false;
  let [written, arrived] = [0, 0];
  const showProgress = (): void => options.onProgress?.(Math.max(written, arrived));
  const sink: CsvSink = {
    header(line) {
      if (!hasStarted) file.write(format.start(line));
      hasStarted = true;
    },
    records(lines, count) {
      file.write(format.records(lines));
      written += count;
      showProgress();
    },
    onArrival(count) {
      arrived += count;
      showProgress();
    },
  };
  if (options.bom && options.format === 'csv') file.write('\uFEFF');
  const total = await job.read(sink, { signal: endOfWaiting(options) });
  options.onProgress?.(total);
  file.write(hasStarted ? format.end() : await headerAlone(soql, options));
  return total;
}

/** The whole file, where the org has found no records and sent no header. */
async function headerAlone(soql: string, options: ExportOptions): Promise<Buffer> {
  // The header is made as Bulk API v1 would write it.
  const [format, { fields }] = [await formatFor({ ...options, api: 'bulk1' }), await outlineOf(soql)];
  const pieces = [format.start(Buffer.from(`"${fields.join('","')}"\n`)), format.end()];
  return Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
}

function endOfWaiting({ waitMinutes, signal }: ExportOptions): AbortSignal {
  const waiting = new AbortController();
  if (waitMinutes !== undefined) {
    const ranOut = messages.createError('error.waitRanOut', [waitMinutes], [], TRY_LATER_EXIT_CODE);
    setTimeout(() => waiting.abort(ranOut), Math.min(waitMinutes * 60_000, LONGEST_TIMER_MS)).unref();
  }
  return signal ? AbortSignal.any([signal, waiting.signal]) : waiting.signal;
}

async function formatFor({ api, format, columnDelimiter, lineEnding }: ExportOptions): Promise<Format> {
  if (format === 'xlsx') return (await import('./xlsxFormat.js')).workbook();
  if (format === 'json') return jsonArray();
  if (api === 'bulk2' || (columnDelimiter === 'COMMA' && lineEnding === 'LF')) return copiedCsv();
  return rewrittenCsv(SEPARATORS[columnDelimiter], LINE_ENDINGS[lineEnding]);
}

function explained(error: unknown, job: QueryJob | undefined, canGoOn: boolean): unknown {
  if (error instanceof OrgOutage) {
    const actions = [...(error.actions ?? []), messages.getMessage(canGoOn ? 'info.goOn' : 'info.runAgain')];
    return new SfError(error.message, error.name, actions, TRY_LATER_EXIT_CODE);
  }
  if (canGoOn && error instanceof SfError) error.actions = [messages.getMessage('info.goOn')];
  if (!(error instanceof OrgRefusal)) return error;
  if (/^(ExceededQuota|LIMIT_EXCEEDED)$/.test(error.errorCode)) {
    return messages.createError('error.allowanceUsedUp', [error.reason], [], TRY_LATER_EXIT_CODE);
  }
  if (job) return messages.createError('error.jobLost', [job.id, error.message]);
  return messages.createError('error.refused', [error.message]);
}
