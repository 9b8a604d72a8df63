import { Messages } from '@salesforce/core';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
export const messages = Messages.loadMessages('sf-plugin-bulkload', 'store');

const SQLITE = { permission: 3, busy: 5, readOnly: 8, io: 10, corrupt: 11, full: 13, cannotOpen: 14, notADatabase: 26 };

const isSqlite = (error: unknown, ...codes: number[]): boolean =>
  codes.includes(((error as { errcode?: number }).errcode ?? 0) & 0xff);

/** A database that opens, but lacks what its format promises. */
export class DamagedContent extends Error {}

export const isBusy = (error: unknown): boolean => isSqlite(error, SQLITE.busy);

export const isDamage = (error: unknown): error is Error =>
  error instanceof DamagedContent || isSqlite(error, SQLITE.corrupt, SQLITE.notADatabase);

export const isDiskFull = (error: unknown): boolean =>
  /^(ENOSPC|EDQUOT)$/.test((error as NodeJS.ErrnoException).code ?? '') || isSqlite(error, SQLITE.full);

/** Gives a fault of the state folder at `path` in the user's words, and any other error as it is. */
export function explained(error: unknown, path: string): unknown {
  const { message, syscall, path: touched } = error as NodeJS.ErrnoException;
  if (isDiskFull(error) && (touched ?? path).startsWith(path))
    return messages.createError('error.stateFolderFull', [path]);
  if (isBusy(error)) return messages.createError('error.stateFolderBusy', [path]);
  const isRefused =
    isSqlite(error, SQLITE.permission, SQLITE.readOnly, SQLITE.io, SQLITE.cannotOpen) ||
    (syscall !== undefined && touched?.startsWith(path));
  return isRefused ? messages.createError('error.stateFolder', [path, message]) : error;
}
