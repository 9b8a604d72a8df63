import { type Finding, finding } from '../finding.js';
import type { Preview } from '../preview.js';

/** Tells beforehand what the checks with which `run` starts will refuse, and what they will note. */
export function refusalFindings({ refusals, store: { record } }: Preview): Finding[] {
  const findings = refusals.map(({ name, message, actions = [] }) =>
    finding('RUN_REFUSED', 'warning', [message], { evidence: { reason: name }, action: actions.join(' ') }),
  );
  if (record.notes.length === 0) return findings;
  const about = { evidence: { notes: record.notes.length }, details: record.notes, action: '' };
  return [...findings, finding('RUN_NOTES', 'info', [], about)];
}
