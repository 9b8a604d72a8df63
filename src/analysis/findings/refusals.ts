import { SfError } from '@salesforce/core';
import { refuseTooFewBatches } from '../../run/preflight.js';
import { refuseRepeats } from '../../run/repeats.js';
import { type Finding, finding } from '../finding.js';
import type { Preview } from '../preview.js';

/** Makes the checks with which `run` starts, and tells their refusals beforehand. */
export function refusalFindings({ store, index, steps }: Preview): Finding[] {
  const checks = [() => refuseRepeats(store, index), () => refuseTooFewBatches(steps.map(({ rows }) => rows))];
  return checks.flatMap((check) => {
    try {
      check();
      return [];
    } catch (error) {
      if (!(error instanceof SfError)) throw error;
      const about = { evidence: { reason: error.name }, action: error.actions?.join(' ') ?? '' };
      return finding('RUN_REFUSED', 'warning', [error.message], about);
    }
  });
}
