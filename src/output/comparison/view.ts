import { messages } from '../../diff/messages.js';
import type { Difference } from '../../results/differences.js';
import type { Table } from '../wording.js';

/** What the terminal and the page both say about a diff or a verification. */
export type ComparisonView = {
  kind: string;
  headline: string;
  subtitle: string;
  /** Absent where there is no verdict. */
  isGood?: boolean;
  /** The steps' counts added up. */
  figures: Array<[label: string, value: number]>;
  counts: Table;
  /** With `hasAmounts`, the texts after the first column are exact numbers. */
  tables: Array<Table & { title: string; hasAmounts?: boolean }>;
  /** The values before and after, in the order in which they came to be. */
  examples: { columns: [string, string]; wording: string; fields: FieldExamples[] };
  notes: string[];
};

export type FieldExamples = { name: string; examples: Array<Pick<Difference, 'line' | 'id'> & { values: string[] }> };

/** `nameOf` gives an org's name, which on this computer's screen is its alias. */
export type ViewOf<T> = (result: T, nameOf: (username: string) => string) => ComparisonView;

export const say = (key: string, ...tokens: string[]): string => messages.getMessage(key, tokens);

export const headerOf = (...columns: string[]): string[] => columns.map((name) => say(`column.${name}`));

/** A field's name needs its step only where there are several. */
export const fieldName = (steps: unknown[], step: string, field: string): string =>
  steps.length > 1 ? `${step}: ${field}` : field;

/** After the first `always`, columns that hold only zeros are left out, so that the table fits 80 columns. */
export function countsOf<Step extends { name: string }>(
  steps: Step[],
  always: number,
  columns: Record<string, (step: Step) => number>,
): Pick<ComparisonView, 'figures' | 'counts'> {
  const shown = Object.entries(columns).filter(([, figure], place) => place < always || steps.some(figure));
  return {
    figures: shown.map(([name, figure]) => [say(`column.${name}`), steps.reduce((sum, step) => sum + figure(step), 0)]),
    counts: {
      header: headerOf('step', ...shown.map(([name]) => name)),
      rows: steps.map((step) => [step.name, ...shown.map(([, figure]) => figure(step))]),
    },
  };
}
