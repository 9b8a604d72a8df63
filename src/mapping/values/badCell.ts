import { messages } from './valueMessages.js';

/** A value that the org would surely refuse. Not an Error, since a file may hold millions and stack traces are slow. */
export class BadCell {
  public constructor(
    /** Like Salesforce's own, such as STRING_TOO_LONG. */
    public readonly code: string,
    public readonly reason: string,
  ) {}
}

/** Turns a cell into the value that the Bulk API takes. */
export type Converter = (text: string) => string | BadCell;

export const badCell = (code: string, reason: string, tokens: Array<string | number> = []): BadCell =>
  new BadCell(code, messages.getMessage(`reason.${reason}`, tokens));

export const wrongType = (reason: string, tokens?: string[]): BadCell =>
  badCell('INVALID_TYPE_ON_FIELD_IN_RECORD', reason, tokens);
