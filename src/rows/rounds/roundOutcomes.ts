import { Messages } from '@salesforce/core';
import { CREATED, OutcomeList, RowState, stateOf, UNLINKED } from '../../model/outcome.js';
import type { Pass } from './pass.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

const MOST_IN_A_COMMIT = 10_000;

/** Says that the record is in the org, since a failed row usually means that it is not. */
export const linkingError = (error: string): string => `${error} ${messages.getMessage('row.savedWithoutLinks')}`;

/** The outcomes of rows that a round does not send. */
export class RoundOutcomes {
  private list = new OutcomeList();

  public constructor(private readonly pass: Pass) {}

  public fail(row: number, error: string): void {
    const { rows, isLinking } = this.pass;
    // An earlier batch may have saved it, and not sending it again changes nothing about that.
    if (stateOf(rows.outcomes.byRow[row]) === RowState.unknown) return;
    const flags = rows.outcomes.byRow[row] & (CREATED | UNLINKED);
    this.settle(row, RowState.failed | flags, '', isLinking ? linkingError(error) : error);
  }

  public settle(row: number, outcome: number, id?: string, error?: string): void {
    this.list.add(row, outcome, id, error);
    if (this.list.rows.length >= MOST_IN_A_COMMIT) this.commit();
  }

  public commit(): void {
    if (this.list.rows.length > 0) this.pass.rows.outcomes.commit(this.list);
    this.list = new OutcomeList();
  }
}
