import { DamagedContent } from './faults.js';

/** SQLite does not notice damage inside a value. */
export function parseStored<T>(json: unknown): T {
  try {
    return JSON.parse(json as string) as T;
  } catch (cause) {
    throw new DamagedContent((cause as Error).message, { cause });
  }
}
