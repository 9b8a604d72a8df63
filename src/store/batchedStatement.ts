import type { SQLInputValue, StatementSync } from 'node:sqlite';
import type { Database } from './database.js';

const ROWS_AT_ONCE = 50;

/** A statement with "VALUES ?" that is run for many rows at once, which halves the cost of each. */
export class BatchedStatement {
  private readonly values: SQLInputValue[] = [];
  private width = 0;
  private full?: StatementSync;
  private single?: StatementSync;

  public constructor(
    private readonly database: Database,
    private readonly sql: string,
  ) {}

  /** The row may have no effect until `flush`. */
  public add(...row: SQLInputValue[]): void {
    this.width = row.length;
    if (this.values.push(...row) < this.width * ROWS_AT_ONCE) return;
    (this.full ??= this.statementFor(ROWS_AT_ONCE)).run(...this.values.splice(0));
  }

  public flush(): void {
    while (this.values.length > 0) (this.single ??= this.statementFor(1)).run(...this.values.splice(0, this.width));
  }

  private statementFor(rows: number): StatementSync {
    const row = `(${Array(this.width).fill('?').join()})`;
    return this.database.prepare(this.sql.replace('VALUES ?', `VALUES ${Array(rows).fill(row).join()}`));
  }
}
