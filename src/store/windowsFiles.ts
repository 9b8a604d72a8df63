// What Windows forbids of files, and other systems allow.
import fs from 'node:fs';

const RENAME_PAUSES_MS = [20, 50, 100, 300, 500, 1000];
const RESERVED_NAME = /^(?:CON|PRN|AUX|NUL|COM[\d¹²³]|LPT[\d¹²³]) *(?:\.|$)|[^.][. ]+$|[<>:"|?*]/i;

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

/** A virus scanner or an indexer holds a new file for a moment, during which it cannot be renamed or replaced. */
export function renamePatiently(from: string, to: string): void {
  for (const pause of process.platform === 'win32' ? RENAME_PAUSES_MS : []) {
    try {
      return fs.renameSync(from, to);
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  fs.renameSync(from, to);
}

/** Excel lets nobody write, replace or delete a file that it shows. */
export function isHeldOpen(path: string): boolean {
  if (process.platform !== 'win32') return false;
  try {
    fs.closeSync(fs.openSync(path, 'r+'));
    return false;
  } catch (error) {
    return codeOf(error) === 'EBUSY';
  }
}

/** Node would make a file of such a name, which Explorer and Excel could then neither open nor delete. */
export const reservedNameIn = (path: string): string | undefined =>
  process.platform === 'win32'
    ? path
        .replace(/^(?:\\\\[?.]\\)?(?:[a-z]:)?/i, '')
        .split(/[\\/]/)
        .find((name) => RESERVED_NAME.test(name))
    : undefined;
