import { setTimeout as sleep } from 'node:timers/promises';
import { Messages, SfError } from '@salesforce/core';
import type { DELIMITERS } from '../model/choices.js';
import { OrgOutage, OrgRefusal } from '../model/errors.js';
import type { Api } from '../model/plan.js';
import type { OrgClient } from '../salesforce/client.js';
import { OrgSchema } from '../salesforce/describe.js';
import { Bulk1Query } from '../salesforce/query/bulk1Query.js';
import { Bulk2Query } from '../salesforce/query/bulk2Query.js';
import type { QueryJob } from '../salesforce/query/queryJob.js';
import type { CsvSink } from '../salesforce/query/resultFile.js';
import { SEPARATORS } from '../source/csvLayout.js';
import { OutputFile } from '../store/outputFile.js';
import { expandFields } from './expandFields.js';
import { copiedCsv, jsonArray, LINE_ENDINGS, rewrittenCsv, type Format, type RESULT_FORMATS } from './formats.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.export');

export type ExportOptions = {
  soql: string;
  filePath: string;
  api: Api;
  allRows: boolean;
  chunkSize: number;
  format: (typeof RESULT_FORMATS)[number];
  columnDelimiter: (typeof DELIMITERS)[number];
  lineEnding: keyof typeof LINE_ENDINGS;
  /** Starts the file with a byte-order mark, without which Excel takes it for the computer's own code page. */
  bom?: boolean;
  /** How long the org may take over the query. Without it, as long as it needs. */
  waitMinutes?: number;
  signal?: AbortSignal;
  onProgress?(records: number): void;
};

export type ExportResult = { jobId: string; totalSize: number; filePath: string };

const TRY_LATER_EXIT_CODE = 69;
/** An org that has stopped answering must not hold up the end. */
const TIDYING_MS = 3000;

export async function exportQuery(client: OrgClient, options: ExportOptions): Promise<ExportResult> {
  const { filePath, api, allRows, chunkSize, format, columnDelimiter, lineEnding, signal } = options;
  signal?.throwIfAborted();
  const interruption = new Promise<never>((_, reject) =>
    signal?.addEventListener('abort', () => reject(signal.reason as Error)),
  );
  // SOQL has no semicolon at its end, but SQL habits and query editors put one there.
  const typed = options.soql.replace(/;[\s;]*$/, '').trim();
  const file = new OutputFile(filePath);
  let job: QueryJob | undefined;
  try {
    const soql = await Promise.race([expandFields(typed, new OrgSchema(client)), interruption]);
    const starting =
      api === 'bulk1'
        ? Bulk1Query.start(client, soql, { allRows, chunkSize })
        : Bulk2Query.start(client, soql, { allRows, ...(format === 'csv' && { columnDelimiter, lineEnding }) });
    job = await Promise.race([starting, interruption]);
    const totalSize = await Promise.race([download(job, file, options), interruption]);
    file.complete();
    return { jobId: job.id, totalSize, filePath };
  } catch (error) {
    throw explained(error, job);
  } finally {
    file.discard();
    await Promise.race([job?.discard(), sleep(TIDYING_MS, undefined, { ref: false })]);
    client.abort(new Error('the export has ended'));
  }
}

async function download(job: QueryJob, file: OutputFile, options: ExportOptions): Promise<number> {
  const format = await formatFor(options);
  let hasStarted = false;
  let written = 0;
  const sink: CsvSink = {
    header(line) {
      if (!hasStarted) file.write(format.start(line));
      hasStarted = true;
    },
    records(lines, count) {
      file.write(format.records(lines));
      written += count;
      options.onProgress?.(written);
    },
  };
  if (options.bom) file.write('\uFEFF');
  const total = await job.read(sink, { signal: endOfWaiting(options) });
  file.write(format.end());
  return total;
}

function endOfWaiting({ waitMinutes, signal }: ExportOptions): AbortSignal {
  const waiting = new AbortController();
  if (waitMinutes !== undefined) {
    const ranOut = messages.createError('error.waitRanOut', [waitMinutes], [], TRY_LATER_EXIT_CODE);
    setTimeout(() => waiting.abort(ranOut), waitMinutes * 60_000).unref();
  }
  return signal ? AbortSignal.any([signal, waiting.signal]) : waiting.signal;
}

async function formatFor({ api, format, columnDelimiter, lineEnding }: ExportOptions): Promise<Format> {
  if (format === 'xlsx') return (await import('./xlsxFormat.js')).workbook();
  if (format === 'json') return jsonArray();
  if (api === 'bulk2' || (columnDelimiter === 'COMMA' && lineEnding === 'LF')) return copiedCsv();
  return rewrittenCsv(SEPARATORS[columnDelimiter], LINE_ENDINGS[lineEnding]);
}

function explained(error: unknown, job?: QueryJob): unknown {
  if (error instanceof OrgOutage) {
    const actions = [...(error.actions ?? []), messages.getMessage('info.runAgain')];
    return new SfError(error.message, error.name, actions, TRY_LATER_EXIT_CODE);
  }
  if (!(error instanceof OrgRefusal)) return error;
  if (/^(ExceededQuota|LIMIT_EXCEEDED)$/.test(error.errorCode)) {
    return messages.createError('error.allowanceUsedUp', [error.reason], [], TRY_LATER_EXIT_CODE);
  }
  if (job) return messages.createError('error.jobLost', [job.id, error.message]);
  return messages.createError('error.refused', [error.message]);
}
