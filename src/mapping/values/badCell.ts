import { messages } from './valueMessages.js';

/** A value that the org would surely refuse. Not an Error, since a file may hold millions and stack traces are slow. */
export class BadCell {
  public constructor(
    /** Like Salesforce's own, such as STRING_TOO_LONG. */
    public readonly code: string,
    public readonly reason: string,
    /** What to show as the cause, where that is not what the column reads. */
    public readonly cell?: { value: string; column?: string },
  ) {}

  public about(value: string, column?: string): BadCell {
    return new BadCell(this.code, this.reason, { value, column });
  }
}

/** Turns a cell into the value that the Bulk API takes. */
export type Converter = (text: string) => string | BadCell;

export const badCell = (code: string, reason: string, tokens: Array<string | number> = []): BadCell =>
  new BadCell(code, messages.getMessage(`reason.${reason}`, tokens));

export const wrongType = (reason: string, tokens?: string[]): BadCell =>
  badCell('INVALID_TYPE_ON_FIELD_IN_RECORD', reason, tokens);
