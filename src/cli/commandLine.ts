import type { Org } from '@salesforce/core';
import { orgName } from '../output/orgName.js';
import { shellWord } from '../output/shellWord.js';

type FlagValue = string | number | boolean | Org | undefined;

/** A command for the user to paste, with those of `flags` that are set. */
export const commandLine = (command: string, flags: Record<string, FlagValue | string[]>): string =>
  Object.entries(flags)
    .flatMap(([name, values]) => [values].flat().map((value) => flagText(name, value)))
    .reduce((line, flag) => line + flag, `sf bulkload ${command}`);

function flagText(name: string, value: FlagValue): string {
  if (value === undefined || value === false) return '';
  if (value === true) return ` --${name}`;
  return ` --${name} ${shellWord(typeof value === 'object' ? orgName(value.getUsername() ?? '') : String(value))}`;
}
