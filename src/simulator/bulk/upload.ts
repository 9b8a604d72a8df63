import type { Org } from '../org.js';
import { Refusal, refuse } from '../refusal.js';
import { CsvReader } from './csv.js';
import { IngestBatch } from './ingestBatch.js';
import type { Job } from './job.js';
import { chargeBatch, setState } from './jobs.js';

const MOST_HEADER_CHARACTERS = 32_000;

/** Cuts a Bulk 2.0 upload into batches. Rows past the day's allowance end up in no batch and no result file. */
export function processUpload(org: Org, job: Job): void {
  try {
    for (const body of cut(job, org.settings.model.bulk2BatchRows)) {
      if (!chargeBatch(org)) refuse('ExceededQuota', 'ApiBatchItems Limit exceeded.');
      new IngestBatch(org, job, body);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    job.errorMessage = `${error.code} : ${error.message}`;
    if (job.batches.length === 0) setState(org, job, 'Failed');
  }
  job.upload = undefined;
}

function cut(job: Job, batchRows: number): Buffer[] {
  const text = job.upload?.toString() ?? '';
  const reader = new CsvReader(text, job.delimiter);
  [job.header] = reader.rows(1);
  const headerLine = text.slice(0, reader.position);
  if (headerLine.length > MOST_HEADER_CHARACTERS) refuse('InvalidBatch', 'The header exceeds 32000 characters');
  const bodies: Buffer[] = [];
  for (let start = reader.position; reader.rows(batchRows).length > 0; start = reader.position) {
    bodies.push(Buffer.from(headerLine + text.slice(start, reader.position)));
  }
  if ([...reader.endings].some((ending) => ending !== job.lineEnding)) {
    const setting = job.lineEnding === '\n' ? 'LF' : 'CRLF';
    refuse('ClientInputError', `LineEnding is invalid on user data. Current LineEnding setting is ${setting}`);
  }
  return bodies.length > 0 ? bodies : refuse('InvalidBatch', 'Records not found');
}
