import type { Dialect } from '../bulk/csv.js';
import { stateOf, sumOf, type Job } from '../bulk/job.js';
import { createJob, findJob, setState } from '../bulk/jobs.js';
import { bulkSelect, QueryBatch, selectionAsCsv } from '../bulk/queryBatch.js';
import { bulk2Results, type ResultKind } from '../bulk/results.js';
import { processUpload } from '../bulk/upload.js';
import { restDate } from '../data/display.js';
import type { Org } from '../org.js';
import { shuffle, seededRandom } from '../random.js';
import { notFound, refuse } from '../refusal.js';
import type { Selection } from '../soql/select.js';
import { jobHead, processingTimes } from './jobInfo.js';
import { empty, hasType, json, readJson, reply, REST, route, type Handler, type Reply, type Request } from './route.js';

const INGEST = `${REST}/jobs/ingest`;
const EITHER = `${REST}/jobs/(?:ingest|query)`;
const DELIMITERS = { COMMA: ',', BACKQUOTE: '`', CARET: '^', PIPE: '|', SEMICOLON: ';', TAB: '\t' };
const LINE_ENDINGS = { LF: '\n', CRLF: '\r\n' };
const JOBS_A_PAGE = 1000;
const LINKS_A_PAGE = 5;

const results =
  (kind: ResultKind): Handler =>
  (org, request, id) => {
    const job = jobOf(org, request, id);
    if (!hasEnded(job)) refuse('INVALIDJOBSTATE', `Results are not available while the job is ${stateOf(job)}`);
    return reply('text/csv', bulk2Results(org, job, kind));
  };

export const bulk2Routes = [
  route('createJob', 'POST', INGEST, openIngestJob),
  route('createJob', 'POST', `${REST}/jobs/query`, openQueryJob),
  route('addBatch', 'PUT', `${INGEST}/*/batches`, upload),
  route('closeJob', 'PATCH', `${EITHER}/*`, changeState),
  route('poll', 'GET', `${EITHER}/*`, (org, request, id) => json(fullInfo(org, jobOf(org, request, id)))),
  route('deleteJob', 'DELETE', `${EITHER}/*`, deleteJob),
  route('listJobs', 'GET', EITHER, listJobs),
  route('results', 'GET', `${INGEST}/*/successfulResults`, results('successful')),
  route('results', 'GET', `${INGEST}/*/failedResults`, results('failed')),
  route('results', 'GET', `${INGEST}/*/unprocessed[rR]ecords`, results('unprocessed')),
  route('results', 'GET', `${REST}/jobs/query/*/results`, queryPage),
  route('poll', 'GET', `${REST}/jobs/query/*/result[pP]ages`, resultPages),
];

const hasEnded = (job: Job): boolean => /^(JobComplete|Failed|Aborted)$/.test(stateOf(job));

function jobOf(org: Org, { path }: Request, id: string): Job {
  const job = findJob(org, id);
  if (job?.type !== (path.includes('/jobs/query') ? 'V2Query' : 'V2Ingest')) throw notFound();
  return job;
}

function dialectOf({ columnDelimiter = 'COMMA', lineEnding = 'LF', contentType = 'CSV' }): Dialect {
  const pick = (choices: Record<string, string>, name: string): string =>
    Object.hasOwn(choices, name) ? choices[name] : refuse('INVALIDJOB', `Invalid value: ${name}`);
  pick({ CSV: '' }, contentType);
  return { delimiter: pick(DELIMITERS, columnDelimiter), lineEnding: pick(LINE_ENDINGS, lineEnding) };
}

function openIngestJob(org: Org, request: Request): Reply {
  const info = readJson(request.body);
  if ('concurrencyMode' in info) refuse('INVALIDJOB', 'concurrencyMode cannot be set');
  const job = createJob(org, info, { type: 'V2Ingest', version: request.version, ...dialectOf(info) });
  return json({ ...shortInfo(org, job), ...format(job) }, org.settings.quirks.bulk2CreatedStatus);
}

function openQueryJob(org: Org, request: Request): Reply {
  const info = readJson(request.body);
  const selection = bulkSelect(org, info.query ?? '', info.operation);
  const traits = { type: 'V2Query', version: request.version, state: 'UploadComplete', ...dialectOf(info) } as const;
  const job = createJob(org, { operation: info.operation, object: selection.table.name }, traits);
  new QueryBatch(org, job, request.body, selection);
  return json({ ...shortInfo(org, job), ...format(job) });
}

function upload(org: Org, request: Request, id: string): Reply {
  const job = jobOf(org, request, id);
  const { allowances, quirks } = org.settings;
  if (!hasType(request, 'text/csv') || (request.headers['content-encoding'] && !quirks.gzipBulk2Uploads)) {
    refuse('UNSUPPORTED_MEDIA_TYPE', 'The upload must be text/csv', 415);
  }
  if (job.state !== 'Open') refuse('INVALIDJOBSTATE', `The job is ${stateOf(job)}, and takes no data`);
  if (job.upload)
    refuse(
      'INVALIDJOBSTATE',
      `Found multiple contents for job: ${job.id}, please 'Close' / 'Abort' / 'Delete' the current Job`,
    );
  if (request.body.length > allowances.bulk2UploadBytes) {
    refuse('LIMIT_EXCEEDED', `Exceeded max size limit of ${allowances.bulk2UploadBytes}`);
  }
  job.upload = request.body;
  return empty(201);
}

function changeState(org: Org, request: Request, id: string): Reply {
  const job = jobOf(org, request, id);
  const { state } = readJson(request.body);
  if (state !== 'UploadComplete' && state !== 'Aborted') refuse('INVALIDJOBSTATE', `Invalid state: ${state}`);
  if (state === 'Aborted' ? hasEnded(job) : job.state !== 'Open') {
    const was = stateOf(job).replace('JobComplete', 'Completed');
    refuse('INVALIDJOBSTATE', `${state === 'Aborted' ? 'Aborting' : 'Closing'} already ${was} Job not allowed`);
  }
  setState(org, job, state);
  const answer = json(shortInfo(org, job));
  if (state === 'UploadComplete') processUpload(org, job);
  return answer;
}

function deleteJob(org: Org, request: Request, id: string): Reply {
  const job = jobOf(org, request, id);
  if (!hasEnded(job) && !(job.type === 'V2Ingest' && stateOf(job) === 'UploadComplete')) {
    refuse('API_ERROR', 'Error encountered when deleting the job because the job is not terminated');
  }
  setState(org, job, 'Aborted');
  org.jobs.delete(job.id);
  return empty(204);
}

function listJobs(org: Org, { path, query }: Request): Reply {
  const type = query.get('jobType');
  const jobs = [...org.jobs.values()].filter((job) => findJob(org, job.id) && (!type || job.type === type));
  shuffle(jobs, seededRandom(org.settings.seed));
  const start = Number(query.get('queryLocator'));
  const done = start + JOBS_A_PAGE >= jobs.length;
  query.set('queryLocator', String(start + JOBS_A_PAGE));
  const records = jobs
    .slice(start, start + JOBS_A_PAGE)
    .map((job) => ({ ...shortInfo(org, job), jobType: job.type, ...(job.type !== 'Classic' && format(job)) }));
  return json({ done, records, nextRecordsUrl: done ? null : `${path}?${query.toString()}` });
}

const locatorAt = (row: number): string => Buffer.from(String(row)).toString('base64url');

/** A finished query, and the row at which the request's locator points. */
function queryAt(org: Org, request: Request, id: string): { job: Job; selection: Selection; start: number } {
  const job = jobOf(org, request, id);
  if (request.version !== job.version) refuse('API_ERROR', `The job has API version ${job.version}`, 409);
  if (stateOf(job) !== 'JobComplete')
    refuse('INVALIDJOBSTATE', `Results are not available while the job is ${stateOf(job)}`);
  const selection = job.batches[0].selection!;
  const start = Number(Buffer.from(request.query.get('locator') ?? '', 'base64url').toString());
  if (!Number.isInteger(start)) refuse('INVALID_QUERY_LOCATOR', 'Invalid locator');
  return { job, selection, start };
}

function resultPages(org: Org, request: Request, id: string): Reply {
  const { quirks, allowances } = org.settings;
  if (quirks.resultPages === 'absent' || Number(request.version) < 58) throw notFound();
  const { selection, start } = queryAt(org, request, id);
  const starts = Array.from({ length: LINKS_A_PAGE + 1 }, (_, at) => start + at * allowances.bulkQueryPageRows).filter(
    (row) => row === start || row < selection.rows.length,
  );
  const next = starts.at(LINKS_A_PAGE);
  const pages = starts.slice(0, LINKS_A_PAGE);
  const done = next === undefined;
  if (quirks.resultPages === 'clients') {
    const base = `/jobs/query/${id}`;
    const resultChunks = pages.map((row) => ({
      resultLink: `${base}/results${row ? `?locator=${locatorAt(row)}` : ''}`,
    }));
    return json({ resultChunks, nextRecordsUrl: done ? null : `${base}/resultPages?locator=${locatorAt(next)}`, done });
  }
  const base = `/services/data/v${request.version}/jobs/query/${id}`;
  return json({
    resultPages: pages.map((row) => ({ resultUrl: `${base}/results?locator=${locatorAt(row)}` })),
    [quirks.resultPages === 'guide' ? 'nextRecordsUrl' : 'nextRecordUrl']: done
      ? null
      : `${base}/resultpages?locator=${locatorAt(next)}`,
    done,
  });
}

function queryPage(org: Org, request: Request, id: string): Reply {
  const { job, selection, start } = queryAt(org, request, id);
  const { quirks, allowances } = org.settings;
  const asked = Number(request.query.get('maxRecords')) || allowances.bulkQueryPageRows;
  const size = quirks.maxRecordsPassesPageEnd ? asked : Math.min(asked, allowances.bulkQueryPageRows);
  const rows = selection.rows.slice(start, start + size);
  const page = reply('text/csv', selectionAsCsv(org, selection, rows, job));
  page.headers['Sforce-NumberOfRecords'] = String(rows.length);
  page.headers['Sforce-Locator'] = start + size < selection.rows.length ? locatorAt(start + size) : 'null';
  return page;
}

const shortInfo = (org: Org, job: Job): object => ({ ...jobHead(org, job, restDate), apiVersion: Number(job.version) });

function format(job: Job): object {
  const nameOf = (choices: object, value: string): string =>
    Object.entries(choices).find(([, one]) => one === value)![0];
  return {
    contentUrl: job.state === 'Open' ? `services/data/v${job.version}/jobs/ingest/${job.id}/batches` : undefined,
    lineEnding: nameOf(LINE_ENDINGS, job.lineEnding),
    columnDelimiter: nameOf(DELIMITERS, job.delimiter),
  };
}

function fullInfo(org: Org, job: Job): object {
  const { batches } = job;
  const times = processingTimes(org, batches);
  const retries = sumOf(batches, (batch) => batch.retries);
  const numberRecordsProcessed = sumOf(batches, ({ processed }) => processed);
  const common = { ...shortInfo(org, job), jobType: job.type, ...format(job), numberRecordsProcessed };
  if (job.type === 'V2Query') {
    return { ...common, retries, totalProcessingTime: times.totalProcessingTime, isPkChunkingSupported: true };
  }
  const failure = job.errorMessage ?? batches.find(({ state }) => state === 'Failed')?.stateMessage;
  return {
    ...common,
    numberRecordsFailed: sumOf(batches, ({ failed }) => failed),
    retries,
    ...times,
    errorMessage: stateOf(job) === 'Failed' ? failure : undefined,
  };
}
