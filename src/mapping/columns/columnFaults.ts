import type { SfError } from '@salesforce/core';
import type { Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { messages } from './columnMessages.js';

const MOST_SHOWN = 20;

/** Why a name cannot be loaded. It is a value, so that all of a header's faults can be told at once. */
export class ColumnFault {
  public constructor(public readonly reason: string) {}
}

export const listed = (names: string[]): string => names.map(quoted).join(', ');

export const didYouMean = (near: string[]): string =>
  near.length > 0 ? ` ${messages.getMessage('info.didYouMean', [near.join(' or ')])}` : '';

export function columnsError(step: Step, faults: Array<{ column: string; fault: ColumnFault }>): SfError {
  const lines = faults.slice(0, MOST_SHOWN).map(({ column, fault }) => `\n  ${quoted(column)}: ${fault.reason}`);
  if (faults.length > MOST_SHOWN) lines.push(`\n  ${messages.getMessage('info.more', [faults.length - MOST_SHOWN])}`);
  const example = quoted(faults[0].column);
  return messages.createError('error.badColumns', [step.file, step.object, lines.join('')], [example, example]);
}
