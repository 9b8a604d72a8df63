import { asCsv } from '../data/display.js';
import type { Org } from '../org.js';
import { shuffle } from '../random.js';
import { refuse } from '../refusal.js';
import { parseCell, RowError } from '../saving/cells.js';
import { isDecimal, type Field } from '../schema/schema.js';
import { csvLine, CsvReader, quote } from './csv.js';
import type { IngestBatch } from './ingestBatch.js';
import type { Job } from './job.js';

export type ResultKind = 'successful' | 'failed' | 'unprocessed';

const ADDED_COLUMNS = { successful: ['sf__Id', 'sf__Created'], failed: ['sf__Id', 'sf__Error'], unprocessed: [] };

/** How many of a batch's outcomes its result file holds. */
const listed = ({ reached, fault }: IngestBatch): number =>
  fault?.report === 'noFile' ? 0 : fault?.report === 'shortFile' ? Math.floor(reached / 2) : reached;

export function bulk1Results(batch: IngestBatch): string {
  if (batch.state === 'Queued' || batch.state === 'InProgress') refuse('InvalidBatch', 'Batch not completed');
  if (listed(batch) === 0) refuse('InvalidBatch', 'Records not processed');
  const lines = Array.from({ length: listed(batch) }, (_, at) => {
    const { id, created, error } = batch.outcome(at);
    return error ? `"","false","false",${quote(error)}\n` : `"${id}","true","${created}",""\n`;
  });
  return `"Id","Success","Created","Error"\n${lines.join('')}`;
}

export function bulk2Results(org: Org, job: Job, kind: ResultKind): string {
  const { quirks } = org.settings;
  const header = job.header ?? [];
  const fields = header.map((name) => job.table.field(name));
  const lines: string[] = [];
  for (const batch of job.batches as IngestBatch[]) {
    const rows = new CsvReader(batch.body.toString(), job.delimiter).rows().slice(1);
    if (kind === 'unprocessed') {
      for (const cells of rows.slice(batch.reached)) lines.push(csvLine(cells, job));
      continue;
    }
    for (let at = 0; at < listed(batch); at++) {
      const { id, created, error } = batch.outcome(at);
      if (kind !== (error ? 'failed' : 'successful')) continue;
      const outcome = error ? [quirks.bulk2FailuresHaveIds ? id : '', error] : [id, String(created)];
      lines.push(csvLine([...outcome, ...rows[at].map((cell, column) => echo(org, fields[column], cell))], job));
    }
  }
  if (quirks.shuffleBulk2Results) shuffle(lines, org.random);
  return [...ADDED_COLUMNS[kind].map(quote), ...header].join(job.delimiter) + job.lineEnding + lines.join('');
}

/** Bulk 2.0 gives back what it understood, which is not always what was sent. */
function echo({ database, settings: { quirks } }: Org, field: Field | undefined, cell: string): string {
  if (cell === '#N/A') return quirks.rewriteBulk2Others ? '' : cell;
  if (!field || cell === '' || !(isDecimal(field) ? quirks.rewriteBulk2Numbers : quirks.rewriteBulk2Others))
    return cell;
  if (!isDecimal(field) && field.type !== 'datetime' && field.type !== 'boolean') return cell.trim();
  const value = parseCell(field, cell, 0, quirks);
  return value instanceof RowError ? cell : asCsv(database, field, value);
}
