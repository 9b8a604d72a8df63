import { constants, copyFileSync, existsSync, readFileSync } from 'node:fs';
import type { OpenOutput } from '../../store/outputSet.js';

/** The pages of 0.1.0 are ours by their layout, and name no generator. */
const isFirstFormat = (html: string): boolean =>
  html.includes('<body><main><div class="kicker">') && !html.includes('<meta name="generator"');

export function writePage(open: OpenOutput, path: string, html: string): void {
  open(path, { flag: '--report', isUnedited: keepsOldPage }).write(html);
}

/** Nothing tells whether a page of 0.1.0 was edited. A copy beside it loses no edit, and stops no script. */
function keepsOldPage(path: string): boolean {
  if (existsSync(`${path}.bak`) || !isFirstFormat(readFileSync(path, 'utf8'))) return false;
  copyFileSync(path, `${path}.bak`, constants.COPYFILE_EXCL);
  return true;
}
