import { type Finding, finding } from '../finding.js';
import type { Preview } from '../preview.js';

/** Tells beforehand what the checks with which `run` starts will refuse, and what they will note. */
export function refusalFindings({ refusals, warnings, store: { record } }: Preview): Finding[] {
  const findings = refusals.map(({ name, message, actions = [] }) =>
    finding('RUN_REFUSED', 'warning', [message], { evidence: { reason: name }, action: actions.join(' ') }),
  );
  const notes = record.notes.filter((note) => !warnings.includes(note));
  if (notes.length === 0) return findings;
  const about = { evidence: { notes: notes.length }, details: notes, action: '' };
  return [...findings, finding('RUN_NOTES', 'info', [], about)];
}
