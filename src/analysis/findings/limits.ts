import { type Finding, finding, say } from '../finding.js';
import { type AllowanceUse, SAFE_SHARE } from '../outline.js';

const CODES = { batches: 'BATCH_LIMIT', apiCalls: 'API_LIMIT', storageMb: 'STORAGE_LIMIT' };

export function limitFindings(allowances: AllowanceUse[], sureStorageMb: number): Finding[] {
  const findings = allowances.flatMap(({ name, needed, remaining }) => {
    if (remaining === null || needed <= Math.max(remaining, 0) * SAFE_SHARE) return [];
    const severity = (name === 'storageMb' ? sureStorageMb : needed) > remaining ? 'error' : 'warning';
    return finding(CODES[name], severity, [needed, remaining], { evidence: { needed, remaining } });
  });
  const unknown = allowances.filter(({ needed, remaining }) => remaining === null && needed > 0);
  if (unknown.length === 0) return findings;
  const names = unknown.map(({ name }) => say(`allowance.${name}`)).join(', ');
  const evidence = Object.fromEntries(unknown.map(({ name }) => [name, null]));
  return [...findings, finding('LIMITS_UNKNOWN', 'warning', [names], { evidence })];
}
