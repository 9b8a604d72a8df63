import { SfError } from '@salesforce/core';
import { LostReply, OrgOutage, OrgRefusal } from '../model/errors.js';

/** The load is at fault, and not the org or this program. */
export const isAboutLoad = (error: unknown): error is SfError =>
  error instanceof SfError && ![OrgRefusal, OrgOutage, LostReply].some((kind) => error instanceof kind);

/** What `check` has against the load: nothing, or its one error. */
export async function refusalOf(check: () => unknown): Promise<SfError[]> {
  try {
    await check();
    return [];
  } catch (error) {
    if (isAboutLoad(error)) return [error];
    throw error;
  }
}
