import { SfError } from '@salesforce/core';

/** The org understood a request and said no, so the request had no effect. */
export class OrgRefusal extends SfError {
  public constructor(
    public readonly status: number,
    public readonly errorCode: string,
    public readonly reason: string,
  ) {
    super(`${errorCode}: ${reason}`, 'OrgRefusalError');
  }
}

/** A reply that is missing, cut short or not from the API. The request may have taken effect, or may yet. */
export class LostReply extends SfError {
  /** `setback` is a refusal or outage that came after the part of the work that is in doubt. */
  public constructor(
    reason: string,
    public readonly setback?: Error,
  ) {
    super(reason, 'LostReplyError');
  }
}

/** Work stops in a state from which it can go on. It keeps the name and the wording of the error that it is given. */
export class ResumableStop extends SfError {
  public constructor({ message, name, actions }: SfError) {
    super(message, name, actions);
  }
}

/** The org cannot be used now, but may be later. */
export class OrgOutage extends ResumableStop {}

/** The org refuses the session, and sf cannot get one that it takes. */
export class SessionEnded extends OrgOutage {}

/** Resolves to undefined when the org refuses, for questions that a user may lack the permission to ask. */
export const unlessRefused = async <T>(question: Promise<T>): Promise<T | undefined> =>
  question.catch((error: unknown) => {
    if (error instanceof OrgRefusal) return undefined;
    throw error;
  });

/** sf has no login that works for a run's org. */
export class NotLoggedIn extends SfError {
  public constructor({ message, name, actions }: SfError) {
    super(message, name, actions);
  }
}
