import { mayBeSuspect, suspicionOfText } from '../mapping/values/suspects.js';

const suspect = suspicionOfText();

/** Why a text looks as if a spreadsheet had damaged it. A word such as NULL does not, since no spreadsheet makes it. */
export function damageIn(cell: string): string | undefined {
  const text = cell.trim();
  const found = mayBeSuspect(text) ? suspect(text) : undefined;
  return found?.kind === 'nullWord' ? undefined : found?.reason;
}
