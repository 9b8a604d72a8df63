import { detached } from '../../model/detached.js';
import { OrgRefusal } from '../../model/errors.js';
import type { OrgClient } from '../client.js';
import { eachCsvRow } from '../csv.js';
import { Bulk2Query } from './bulk2Query.js';
import { QueryJobFailure } from './queryJob.js';
import { restRows } from './restRows.js';

export type OnRecord = (cells: string[]) => void;

/** Up to here, REST takes no more calls than a job and its polls, and far less time. */
export const MOST_ROWS_BY_REST = 10_000;

/** Before it, a job's columns do not come in the order of the query. */
const FIRST_BULK_VERSION = 50;

/** Runs queries that all select `fields`, through either API, and gives their rows to one listener. */
export class RowReader {
  private isBulkRefused = false;
  private lastJobMs?: number;

  public constructor(
    private readonly client: OrgClient,
    private readonly fields: string[],
    private readonly onRecord: OnRecord,
    private readonly allRows?: boolean,
    private readonly isPassing?: boolean,
  ) {}

  public async byRest(soql: string): Promise<void> {
    for await (const rows of restRows(this.client, soql, this.fields, this.allRows)) {
      for (const cells of rows) this.onRecord(cells);
    }
  }

  /** Resolves to false, having given no row, when the org will not run the query as a job. */
  public async byBulk(soql: string): Promise<boolean> {
    if (this.isBulkRefused || Number(this.client.session.apiVersion) < FIRST_BULK_VERSION) return false;
    let job: Bulk2Query | undefined;
    let hasRows = false;
    const records = (lines: Buffer): void => {
      hasRows = true;
      // Row by row: rows that are held until the piece ends outlive the young generation, and swell the heap.
      // Always a copy: the parser's rows come from a literal, which V8 may take for long-lived once a listener stores one.
      eachCsvRow(lines, (cells) => this.onRecord(this.isPassing ? cells.slice() : cells.map(detached)));
    };
    try {
      job = await Bulk2Query.start(this.client, soql, { allRows: this.allRows });
      const waiting = { expectedMs: this.lastJobMs, onReady: (waitedMs: number) => (this.lastJobMs = waitedMs) };
      await job.read({ records }, waiting);
      return true;
    } catch (error) {
      if (hasRows || !(error instanceof OrgRefusal || error instanceof QueryJobFailure)) throw error;
      this.isBulkRefused = true;
      return false;
    } finally {
      await job?.discard();
    }
  }
}
