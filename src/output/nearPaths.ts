import { parse, sep } from 'node:path';

/** Names the files in `folder` from there. A quoted path is a cell's value, and stays as it is. */
export function withNearPaths(text: string, folder: string): string {
  if (folder === parse(folder).root) return text;
  const start = (folder + sep).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return text.replace(new RegExp(`(?<=^|[\\s(])${start}(?=[\\p{L}\\p{N}])`, 'gu'), '');
}
