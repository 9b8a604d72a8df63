import { type Finding, finding, say } from '../finding.js';
import type { AllowanceUse } from '../outline.js';

const CODES = { batches: 'BATCH_LIMIT', apiCalls: 'API_LIMIT', storageMb: 'STORAGE_LIMIT' };

/** A load that takes more of what is left leaves too little for the org's other work, or for a second try. */
const SAFE_SHARE = 0.5;

export function limitFindings(allowances: AllowanceUse[]): Finding[] {
  const findings = allowances.flatMap(({ name, needed, remaining }) =>
    remaining === null || needed <= Math.max(remaining, 0) * SAFE_SHARE
      ? []
      : finding(CODES[name], needed > remaining ? 'error' : 'warning', [needed, remaining], {
          evidence: { needed, remaining },
        }),
  );
  const unknown = allowances.filter(({ needed, remaining }) => remaining === null && needed > 0);
  if (unknown.length === 0) return findings;
  const names = unknown.map(({ name }) => say(`allowance.${name}`)).join(', ');
  const evidence = Object.fromEntries(unknown.map(({ name }) => [name, null]));
  return [...findings, finding('LIMITS_UNKNOWN', 'warning', [names], { evidence })];
}
