import { basename } from 'node:path';
import { isAboutLoad } from '../analysis/refusal.js';

/** What stopped the work on a file, as an entry of its step's `todo`. Any other error is thrown on. */
export function todoFrom(error: unknown, file: string): string {
  if (!isAboutLoad(error)) throw error;
  return [error.message, ...(error.actions ?? [])]
    .join(' ')
    .replaceAll(file, () => basename(file))
    .replace(/\s*\n\s*/g, ' ');
}
