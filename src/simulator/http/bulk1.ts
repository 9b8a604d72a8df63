import { IngestBatch } from '../bulk/ingestBatch.js';
import { isQuery, sumOf, type Batch, type BatchState, type Job } from '../bulk/job.js';
import { chargeBatch, createJob, findJob, setState } from '../bulk/jobs.js';
import { pkChunkRows } from '../bulk/pkChunking.js';
import { QueryBatch, selectionAsCsv } from '../bulk/queryBatch.js';
import { bulk1Results } from '../bulk/results.js';
import { isoDate } from '../data/display.js';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import { jobHead, processingTimes } from './jobInfo.js';
import { hasType, json, readJson, reply, route, type Reply, type Request } from './route.js';
import { readXml, writeXml } from './xml.js';

const JOB = '/services/async/[\\d.]+/job';
const NAMESPACE = 'http://www.force.com/2009/06/asyncapi/dataload';
const ELEMENT_ORDER = ['operation', 'object', 'externalIdFieldName', 'concurrencyMode', 'contentType'];
const MOST_BATCH_BYTES = 10_000_000;

export const bulk1Routes = [
  route('createJob', 'POST', JOB, openJob),
  route('poll', 'GET', `${JOB}/*`, (org, _, id) => xml('jobInfo', jobInfo(org, jobOf(org, id)))),
  route('closeJob', 'POST', `${JOB}/*`, changeState),
  route('addBatch', 'POST', `${JOB}/*/batch`, addBatch),
  route('poll', 'GET', `${JOB}/*/batch`, (org, request, id) => {
    const job = jobOf(org, id, request);
    return xml('batchInfoList', { batchInfo: job.batches.map((batch) => batchInfo(org, job, batch)) });
  }),
  route('poll', 'GET', `${JOB}/*/batch/*`, (org, request, ...ids) =>
    xml('batchInfo', batchInfo(org, ...batchOf(org, request, ids))),
  ),
  route('batchRequest', 'GET', `${JOB}/*/batch/*/request`, (org, request, ...ids) => {
    const [job, batch] = batchOf(org, request, ids);
    return reply(batchType(job), batch.body);
  }),
  route('results', 'GET', `${JOB}/*/batch/*/result`, (org, request, ...ids) => {
    const [, batch] = batchOf(org, request, ids);
    if (batch instanceof IngestBatch) return reply('text/csv', bulk1Results(batch));
    return xml('result-list', { result: queryFiles(org, batch).map(({ id }) => id) });
  }),
  route('results', 'GET', `${JOB}/*/batch/*/result/*`, (org, request, ...ids) => {
    const [job, batch] = batchOf(org, request, ids);
    const { rows } =
      queryFiles(org, batch).find(({ id }) => id === ids[2]) ?? refuse('InvalidBatch', 'Unable to find result');
    return reply(
      'text/csv',
      rows.length > 0 ? selectionAsCsv(org, batch.selection!, rows, job) : 'Records not found for this query',
    );
  }),
];

const xml = (root: string, content: object, status?: number): Reply =>
  reply('application/xml', writeXml({ [root]: { '@_xmlns': NAMESPACE, ...content } }), status);

/** Until there is a job to set the format, a reply follows the request. */
export const bulk1Reply = (request: Request, root: string, content: object, status: number): Reply =>
  hasType(request, 'application/json') && request.path.endsWith('/job')
    ? json(content, status)
    : xml(root, content, status);

function readJobInfo(request: Request): Record<string, string | undefined> {
  if (hasType(request, 'application/json')) return readJson(request.body);
  if (!hasType(request, 'application/xml') && !hasType(request, 'text/xml')) unsupportedType(request);
  const { jobInfo: info } = readXml<{ jobInfo?: Record<string, string> }>(request.body);
  return info && request.body.includes(NAMESPACE) ? info : refuse('InvalidXml', `Expected {${NAMESPACE}}jobInfo`);
}

function openJob(org: Org, request: Request): Reply {
  const info = readJobInfo(request);
  const given = Object.keys(info).filter((name) => ELEMENT_ORDER.includes(name));
  const ordered = given.join() === ELEMENT_ORDER.filter((name) => given.includes(name)).join();
  if (!ordered && org.settings.quirks.bulk1ElementOrder && !hasType(request, 'application/json')) {
    refuse('InvalidXml', `Elements of jobInfo must come in the order ${ELEMENT_ORDER.join(', ')}`);
  }
  const { contentType = 'XML', concurrencyMode = 'Parallel' } = info;
  if (!/^(ZIP_)?CSV$/.test(contentType))
    refuse('InvalidJob', `The practice org takes CSV and ZIP_CSV, not ${contentType}`);
  if (!/^(Parallel|Serial)$/.test(concurrencyMode))
    refuse('InvalidJob', `Invalid concurrency mode: ${concurrencyMode}`);
  const job = createJob(org, info, {
    type: 'Classic',
    version: request.version,
    contentType,
    serial: concurrencyMode === 'Serial',
    retriesBatches: !/true/i.test(String(request.headers['sforce-disable-batch-retry'])),
    pkChunkRows: pkChunkRows(String(request.headers['sforce-enable-pkchunking'] ?? 'false'), info.object),
  });
  return bulk1Reply(request, 'jobInfo', jobInfo(org, job), 201);
}

function changeState(org: Org, request: Request, id: string): Reply {
  const job = jobOf(org, id);
  const { state } = readJobInfo(request);
  if (state !== 'Closed' && state !== 'Aborted') refuse('InvalidJobState', `Invalid state: ${state}`);
  if (job.state === state || job.state === 'Aborted') {
    refuse('InvalidJobState', `${state === 'Closed' ? 'Closing' : 'Aborting'} already ${job.state} Job not allowed`);
  }
  setState(org, job, state);
  return xml('jobInfo', jobInfo(org, job));
}

function addBatch(org: Org, request: Request, id: string): Reply {
  const job = jobOf(org, id, request);
  if (!hasType(request, batchType(job))) unsupportedType(request);
  if (request.body.length > MOST_BATCH_BYTES)
    refuse('ClientInputError', `Exceeded max size limit of ${MOST_BATCH_BYTES}`);
  if (!chargeBatch(org)) refuse('ExceededQuota', 'ApiBatchItems Limit exceeded.');
  if (job.state !== 'Open')
    refuse('InvalidJobState', `Failed to create batch, since the Job is not Open. Current job state is '${job.state}'`);
  const batch = isQuery(job) ? new QueryBatch(org, job, request.body) : new IngestBatch(org, job, request.body);
  return xml('batchInfo', batchInfo(org, job, batch), 201);
}

function jobOf(org: Org, id: string, batchCall?: Request): Job {
  const job = findJob(org, id);
  if (job?.type !== 'Classic') refuse('InvalidJob', `Invalid job id: ${id}`);
  if (batchCall && batchCall.version !== job.version)
    refuse('InvalidVersion', `The job has API version ${job.version}`);
  return job;
}

function batchOf(org: Org, request: Request, [jobId, batchId]: string[]): [Job, Batch] {
  const job = jobOf(org, jobId, request);
  return [
    job,
    job.batches.find(({ id }) => id === batchId) ?? refuse('InvalidBatch', `Unable to find batch for id: ${batchId}`),
  ];
}

function queryFiles(org: Org, { id, state, selection }: Batch): Array<{ id: string; rows: number[] }> {
  if (state !== 'Completed' || !selection) refuse('InvalidBatch', 'Records not processed');
  const size = org.settings.allowances.bulkQueryPageRows;
  return Array.from({ length: Math.ceil(selection.rows.length / size) || 1 }, (_, file) => ({
    id: `752${String(file).padStart(6, '0')}${id.slice(9, 15)}`,
    rows: selection.rows.slice(file * size, (file + 1) * size),
  }));
}

const batchType = ({ contentType }: Job): string => (contentType === 'CSV' ? 'text/csv' : 'zip/csv');

const unsupportedType = ({ headers }: Request): never =>
  refuse('UnsupportedContentType', `Unsupported content type: ${headers['content-type']}`);

function jobInfo(org: Org, job: Job): object {
  const { batches } = job;
  const count = (state: BatchState): number => batches.filter((batch) => batch.state === state).length;
  return {
    ...jobHead(org, job, isoDate),
    numberBatchesQueued: count('Queued'),
    numberBatchesInProgress: count('InProgress'),
    numberBatchesCompleted: count('Completed'),
    numberBatchesFailed: count('Failed'),
    numberBatchesTotal: batches.length - count('NotProcessed'),
    numberRecordsProcessed: sumOf(batches, ({ processed }) => processed),
    numberRetries: sumOf(batches, ({ retries }) => retries),
    apiVersion: job.version,
    numberRecordsFailed: sumOf(batches, ({ failed }) => failed),
    ...processingTimes(org, batches),
  };
}

const batchInfo = (org: Org, job: Job, batch: Batch): object => ({
  id: batch.id,
  jobId: job.id,
  state: batch.state,
  stateMessage: batch.stateMessage,
  createdDate: isoDate(batch.createdDate),
  systemModstamp: isoDate(batch.modifiedDate),
  numberRecordsProcessed: batch.processed,
  numberRecordsFailed: batch.failed,
  ...processingTimes(org, [batch]),
});
