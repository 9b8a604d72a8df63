import { Messages } from '@salesforce/core';
import { KEPT_ON_FAILURE, RowState, stateOf } from '../../model/outcome.js';
import { OutcomeWriter } from '../../store/outcomeWriter.js';
import type { Pass } from './pass.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

/** Says that the record is in the org, since a failed row usually means that it is not. */
export const linkingError = (error: string): string => `${error} ${messages.getMessage('row.savedWithoutLinks')}`;

/** The outcomes of rows that a round does not send. */
export class RoundOutcomes extends OutcomeWriter {
  public constructor(private readonly pass: Pass) {
    super(pass.rows.outcomes);
  }

  public fail(row: number, error: string): void {
    const { rows, isLinking } = this.pass;
    // An earlier batch may have saved it, and not sending it again changes nothing about that.
    if (stateOf(rows.outcomes.byRow[row]) === RowState.unknown) return;
    const flags = rows.outcomes.byRow[row] & KEPT_ON_FAILURE;
    this.settle(row, RowState.failed | flags, '', isLinking ? linkingError(error) : error);
  }
}
