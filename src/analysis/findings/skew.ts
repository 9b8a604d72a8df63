import { type Finding, finding, say } from '../finding.js';
import type { Lookup, Target } from '../lookups.js';
import type { Preview, StepPreview } from '../preview.js';
import { childrenOf, SKEW_THRESHOLD, weigh } from '../weigh.js';

/** Account and lookup skew in one lookup, or else the heaviest parents of one that locks. */
export async function skewFindings(
  preview: Preview,
  { rows }: StepPreview,
  { field, lockReason }: Lookup,
  targets: Target[],
): Promise<Finding[]> {
  if (targets.length === 0) return [];
  const { heaviest, skewed, skewedRows, isComplete } = await weigh(preview, rows.object.name, field, targets);
  const most = childrenOf(heaviest[0]);
  const about = {
    step: rows.step.name,
    evidence: { field: field.name, parents: targets.length, skewed, rows: skewedRows, mostChildren: most },
    heaviest,
  };
  const findings = isComplete ? [] : [skewUnknown(rows.step.name, field.name)];
  if (skewed > 0) {
    const code = field.referenceTo.join() === 'Account' ? 'ACCOUNT_SKEW' : 'LOOKUP_SKEW';
    const details = lockReason ? [] : [say('skew.locksNothing')];
    const tokens = [field.name, skewed, targets.length, SKEW_THRESHOLD, most];
    findings.push(finding(code, lockReason ? 'warning' : 'info', tokens, { ...about, details }));
  } else if (lockReason && isComplete) {
    findings.push(finding('NO_SKEW', 'info', [field.name, targets.length, most], { ...about, action: '' }));
  }
  return findings;
}

export const skewUnknown = (step: string, field: string): Finding =>
  finding('SKEW_UNKNOWN', 'warning', [field], { step, evidence: { field, inOrg: null } });

/** A parent can set the floor with too few children to count as skew. Then the floor lists it, and nothing calls it fine. */
export function withFloorExplained(skew: Finding[], locks: Finding[]): Finding[] {
  const floor = locks.find(({ code }) => code === 'LOCK_FLOOR');
  if (!floor) return [...skew, ...locks];
  const heaviest = skew.find(
    ({ code, heaviest }) => code === 'NO_SKEW' && heaviest?.some(({ rows }) => rows === floor.evidence.rows),
  )?.heaviest;
  return [
    ...skew.filter(({ code }) => code !== 'NO_SKEW'),
    ...locks.map((each) => (each === floor && heaviest ? { ...floor, heaviest } : each)),
  ];
}
