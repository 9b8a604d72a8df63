import type { BigIntStats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { messages } from './messages.js';

/** Does some reading of a file, and fails if the file is then no longer as it first was. */
type ChangeGuard = <T>(reading: () => Promise<T>) => Promise<T>;

// A copy can keep the old time of modification, but not the time of change.
const versionOf = ({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string => [ino, size, mtimeNs, ctimeNs].join();

export async function guardAgainstChange(path: string): Promise<ChangeGuard> {
  const first = await stat(path, { bigint: true }).catch((error: Error) => {
    throw messages.createError('error.unreadableFile', [path, error.message]);
  });
  // A pipe would be empty the second time that it is read.
  if (!first.isFile()) throw messages.createError('error.notAFile', [path]);

  // A change also outranks the reading's own error, such as a cut row, which it may have caused.
  return async (reading) =>
    reading().finally(async () => {
      const now = await stat(path, { bigint: true }).then(versionOf, () => 'gone');
      if (now !== versionOf(first)) throw messages.createError('error.fileChanged', [path]);
    });
}
