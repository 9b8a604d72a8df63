/** A value that the org would surely refuse. Not an Error, since a file may hold millions and stack traces are slow. */
export class BadCell {
  public constructor(
    /** Like Salesforce's own, such as STRING_TOO_LONG. */
    public readonly code: string,
    public readonly reason: string,
  ) {}
}
