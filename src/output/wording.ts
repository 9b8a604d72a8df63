import { basename } from 'node:path';
import { Messages } from '@salesforce/core';
import type { Estimate } from '../analysis/estimate.js';
import type { FileShape } from '../analysis/fileShape.js';
import type { Finding, Heavy } from '../analysis/finding.js';
import type { Timing } from '../analysis/findings/locks.js';
import type { Outline, StepOutline } from '../analysis/outline.js';
import { count, duration } from '../model/text.js';

// What the terminal and the HTML report both say about an analysis.

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'analysis');

export const words = (key: string, ...tokens: string[]): string => messages.getMessage(key, tokens);

export type Table = { header: string[]; rows: Array<Array<string | number>> };

export const tableOf = (columns: string[], rows: Table['rows']): Table => ({
  header: columns.map((name) => words(`column.${name}`)),
  rows,
});

export const stepTable = (steps: StepOutline[]): Table =>
  tableOf(
    ['step', 'operation', 'rows', 'batches', 'time'],
    steps.map((step) => [
      step.name,
      step.operation,
      step.rows,
      step.restCalls > 0 && step.batches === 0 ? 'REST' : step.batches,
      duration(step.seconds),
    ]),
  );

export const allowanceTable = ({ allowances }: Pick<Outline, 'allowances'>): Table =>
  tableOf(
    ['allowance', 'needed', 'left'],
    allowances.map(({ name, needed, remaining }) => [
      words(`allowance.${name}`),
      Math.ceil(needed),
      remaining ?? words('unknown'),
    ]),
  );

export const orderNotes = (steps: StepOutline[]): string[] =>
  steps.flatMap(({ name, after, secondPass }) => [
    ...(after.length > 0 ? [words('order.after', name, after.join(', '))] : []),
    ...(secondPass.length > 0 ? [words('order.secondPass', name, secondPass.join(', '))] : []),
  ]);

export const rangeText = ({ lowSeconds, highSeconds }: Estimate): string =>
  words('estimate.range', duration(lowSeconds), duration(highSeconds));

export const basisText = ({ basis, basisRunId }: Estimate): string =>
  basisRunId ? words(`basis.${basis}`, basisRunId) : words(`basis.${basis}`);

export const timingRows = (timing: Timing): Array<{ name: keyof Timing; label: string; seconds: number }> =>
  (['fileOrder', 'serial', 'scheduled', 'floor'] as const).map((name) => ({
    name,
    label: words(`timing.${name}`),
    seconds: timing[name],
  }));

/** A step of a few batches takes about as long whichever way it is sent. */
export const worthComparing = <T extends StepOutline>(steps: T[]): T[] => steps.filter(({ rows }) => rows >= 2000);

export const heavyText = ({ rows, added, inOrg }: Heavy): string =>
  inOrg
    ? words(added > 0 ? 'heavy.added' : 'heavy.touched', count(inOrg), count(added || rows))
    : words('heavy.inFile', count(rows));

export const tallyText = (findings: Finding[]): string =>
  words(
    'tally',
    ...['error', 'warning', 'info'].map((name) => count(findings.filter(({ severity }) => severity === name).length)),
  );

export const shapeTable = (steps: FileShape[]): Table =>
  tableOf(
    ['file', 'rows', 'columns', 'delimiter', 'encoding'],
    steps.map(({ file, sheet, rows, columns, delimiter, encoding }) => [
      sheet ? `${basename(file)}, ${sheet}` : basename(file),
      rows,
      columns.length,
      delimiter,
      encoding,
    ]),
  );
