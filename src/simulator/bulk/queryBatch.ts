import { asCsv } from '../data/display.js';
import type { Org } from '../org.js';
import { Refusal, refuse } from '../refusal.js';
import { pathName } from '../soql/paths.js';
import { isAggregate, isFieldGroup, parseSoql, select, type Selection } from '../soql/select.js';
import { BaseBatch } from './baseBatch.js';
import { csvLine, type Dialect } from './csv.js';
import type { Job } from './job.js';
import { chargeBatch } from './jobs.js';

export function bulkSelect(org: Org, soql: string, operation: string | undefined): Selection {
  const query = parseSoql(soql);
  if (isAggregate(query)) refuse('API_ERROR', 'Aggregate Relationships not supported in Bulk Query');
  if (query.fields?.some((field) => isFieldGroup(field) && !/standard/i.test(field.rawValue!))) {
    refuse('API_ERROR', 'The SOQL FIELDS function is not supported with an unbounded set of fields in this API.');
  }
  if (query.offset !== undefined) refuse('API_ERROR', 'OFFSET is not supported in Bulk Query');
  const selection = select(org, query, operation === 'queryAll' ? 'queryAll' : 'query');
  for (const { field } of selection.paths) {
    if (field.type === 'address') refuse('API_ERROR', 'Selecting compound data not supported in Bulk Query');
    if (field.type === 'base64') refuse('API_ERROR', 'Blob field not supported in Bulk Query with CSV content type');
  }
  return selection;
}

export function selectionAsCsv({ database }: Org, { paths }: Selection, rows: number[], dialect: Dialect): string {
  const cellsOf = (row: number): string[] => paths.map(({ field, get }) => asCsv(database, field, get(row)));
  return csvLine(paths.map(pathName), dialect) + rows.map((row) => csvLine(cellsOf(row), dialect)).join('');
}

/** A query, or one PK chunk of it. Queries take no locks and no ingest worker. */
export class QueryBatch extends BaseBatch {
  public constructor(
    org: Org,
    job: Job,
    body: Buffer,
    public selection?: Selection,
  ) {
    super(org, job, body);
    org.clock.after(org.clock.duration(org.settings.model.pickUpSeconds), () => {
      if (this.state === 'Queued') this.failOnRefusal(() => this.run());
    });
  }

  private run(): void {
    const { org, job } = this;
    if (!this.selection && job.pkChunkRows) return this.split(job.pkChunkRows);
    const { rows } = (this.selection ??= this.select());
    const seconds = org.clock.duration(rows.length * org.settings.model.queryRowSeconds);
    this.moveTo('InProgress');
    org.clock.after(seconds, () => {
      this.processed = rows.length;
      this.seconds.total = this.seconds.active = seconds;
      this.moveTo('Completed');
    });
  }

  private select(): Selection {
    try {
      const selection = bulkSelect(this.org, this.body.toString(), this.job.operation);
      return selection.table === this.job.table
        ? selection
        : refuse('INVALID_TYPE', "The query is not of the job's object");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return refuse('InvalidBatch', `Failed to process query: ${error.code}: ${error.message}`);
    }
  }

  /** Chunks are ranges of Ids, so a filter leaves some of them short or empty. */
  private split(chunkRows: number): void {
    const { orderBy, limit } = parseSoql(this.body.toString());
    if (orderBy || limit !== undefined) refuse('InvalidBatch', 'PK chunking does not support ORDER BY or LIMIT');
    const selection = this.select();
    const chunks = Map.groupBy(selection.rows, (row) => Math.floor(row / chunkRows));
    for (let chunk = 0; chunk * chunkRows < Math.max(selection.table.size, 1); chunk++) {
      if (!chargeBatch(this.org)) refuse('ExceededQuota', 'ApiBatchItems Limit exceeded.');
      new QueryBatch(this.org, this.job, this.body, { ...selection, rows: chunks.get(chunk) ?? [] });
    }
    this.moveTo('NotProcessed');
  }
}
