import { reportedOutcomeOf } from '../../model/outcome.js';
import { isAboutParent } from '../../rows/references/resolver.js';
import type { StepRows } from '../../rows/stepRows.js';
import { type Cause, causeOf } from '../../store/causes.js';
import { type Finding, finding, listed, MOST_LISTED, say } from '../finding.js';
import type { StepPreview } from '../preview.js';

const MOST_ROWS_SAMPLED = 20_000;

/** The rows that would fail before they are sent, by cause, and the keys that repeat. */
export function dataFindings({ rows, repeatedKeys }: StepPreview): Finding[] {
  const causes = Object.values(rows.outcomes.tally.causes).sort((one, other) => other.rows - one.rows);
  const lines = sampleLines(rows);
  const failing = (code: string, some: Cause[]): Finding[] => {
    const count = some.reduce((sum, cause) => sum + cause.rows, 0);
    const details = some.map(({ rows: ofCause, example }) => {
      const samples = lines.get(causeOf(example)) ?? [];
      const text = example.replace(/^\w+:/, '');
      if (ofCause === 1) return text;
      return (
        say('data.cause', ofCause, text) + (samples.length > 1 ? ` ${say('data.lines', listed(samples, ofCause))}` : '')
      );
    });
    const about = { step: rows.step.name, evidence: { rows: count, causes: some.length }, details };
    return count > 0 ? [finding(code, 'error', [count, rows.count], about)] : [];
  };
  const { parents = [], cells = [] } = Object.groupBy(causes, ({ example }) =>
    isAboutParent(example) ? 'parents' : 'cells',
  );
  return [...failing('BAD_CELLS', cells), ...failing('MISSING_PARENTS', parents), ...duplicates(rows, repeatedKeys)];
}

function sampleLines({ outcomes, file, count }: StepRows): Map<string, string[]> {
  const lines = new Map<string, string[]>();
  for (let row = 0, seen = 0; row < count && seen < MOST_ROWS_SAMPLED; row++) {
    if (reportedOutcomeOf(outcomes.byRow[row]) !== 'failed') continue;
    const cause = causeOf(outcomes.errorOf(row));
    const samples = lines.get(cause) ?? [];
    if (samples.length < MOST_LISTED) lines.set(cause, [...samples, String(file.at(row).line)]);
    seen++;
  }
  return lines;
}

/** Rows for one record are merged. Of rows that give different records one unique value, all but the first fail. */
function duplicates({ step, file, identity }: StepRows, groups: number[][]): Finding[] {
  const keyOf = (row: number): string => {
    const value = identity?.valueOf(file.at(row).cells, row);
    return typeof value === 'string'
      ? value.toLowerCase().slice(0, identity?.field.type === 'id' ? 15 : undefined)
      : '';
  };
  const kinds = Map.groupBy(groups, (group) =>
    identity && keyOf(group[0]) === keyOf(group[group.length - 1]) ? 'DUPLICATE_KEYS' : 'DUPLICATE_VALUES',
  );
  return [...kinds].map(([code, some]) => {
    const rows = some.reduce((sum, group) => sum + group.length - 1, 0);
    const details = some.slice(0, 3).map((group) => {
      const lines = group.slice(0, MOST_LISTED).map((row) => String(file.at(row).line));
      return say('data.sameKey', listed(lines, group.length));
    });
    const about = { step: step.name, evidence: { keys: some.length, rows }, details };
    return finding(code, code === 'DUPLICATE_KEYS' ? 'warning' : 'error', [rows], about);
  });
}

export const fileWarnings = (warnings: string[]): Finding[] =>
  warnings.length > 0
    ? [finding('FILE_WARNINGS', 'warning', [], { evidence: { warnings: warnings.length }, details: warnings })]
    : [];
