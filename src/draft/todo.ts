import { basename } from 'node:path';
import { SfError } from '@salesforce/core';
import { LostReply, OrgOutage, OrgRefusal } from '../model/errors.js';

/** Trouble with the org, or a bug, is nothing that the plan's author could finish. */
export const isAboutFile = (error: unknown): error is SfError =>
  error instanceof SfError && ![OrgRefusal, OrgOutage, LostReply].some((kind) => error instanceof kind);

/** What stopped the work on a file, as an entry of its step's `todo`. Any other error is thrown on. */
export function todoFrom(error: unknown, file: string): string {
  if (!isAboutFile(error)) throw error;
  return [error.message, ...(error.actions ?? [])]
    .join(' ')
    .replaceAll(file, () => basename(file))
    .replace(/\s*\n\s*/g, ' ');
}
