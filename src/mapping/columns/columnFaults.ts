import type { SfError } from '@salesforce/core';
import type { Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { messages } from './columnMessages.js';

const MOST_SHOWN = 20;

/** Why a name cannot be loaded. It is a value, so that all of a header's faults can be told at once. */
export class ColumnFault {
  public constructor(
    private readonly explain: () => string,
    /** The name is that of a parent's field which cannot find the parent. */
    public readonly isUnsearchable = false,
  ) {}

  /** Worked out only when it is shown, since finding the nearest names is slow. */
  public get reason(): string {
    return this.explain();
  }
}

export const fault = (key: string, tokens: string[]): ColumnFault =>
  new ColumnFault(() => messages.getMessage(key, tokens));

export const listed = (names: string[]): string => names.map(quoted).join(', ');

export const didYouMean = (near: string[]): string =>
  near.length > 0 ? ` ${messages.getMessage('info.didYouMean', [near.join(' or ')])}` : '';

export function columnsError(
  step: Step,
  faults: Array<{ column: string; fault: ColumnFault; isConstant?: boolean }>,
): SfError {
  const lines = faults.slice(0, MOST_SHOWN).map(({ column, fault }) => `\n  ${quoted(column)}: ${fault.reason}`);
  if (faults.length > MOST_SHOWN) lines.push(`\n  ${messages.getMessage('info.more', [faults.length - MOST_SHOWN])}`);
  if (faults.every(({ isConstant }) => isConstant))
    return messages.createError('error.badConstants', [step.object, lines.join('')]);
  const example = quoted(faults[0].column);
  return messages.createError(
    'error.badColumns',
    [step.sheet ? `${step.file} (${step.sheet})` : step.file, step.object, lines.join('')],
    [example, example, example],
  );
}
