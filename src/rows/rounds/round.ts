import { dirname } from 'node:path';
import { Messages } from '@salesforce/core';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { Work } from '../../schedule/work.js';
import { CREATED, RowState, OutcomeList, UNLINKED } from '../../model/outcome.js';
import { KeyCollector, type LockColumn } from '../../locks/keyCollector.js';
import type { LockPlan } from '../../locks/lockPlan.js';
import { adoptFreeSuspects, type Suspect } from '../../locks/suspects.js';
import { Attachments, holdsFile } from './attachments.js';
import { LineMaker } from './lineMaker.js';
import { Lines } from './lines.js';
import { mergeRows } from './mergeRows.js';
import type { Pass } from './pass.js';
import type { Selection } from './roundPicker.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

/** Rows that are ready to send: converted, checked, their parents resolved and their locks known. */
export type Round = {
  pass: Pass;
  work: Work;
  /** Bytes of all lines, and the most that one batch may hold beside its header. */
  bytes: { all: number; batch: number };
  lockColumns: LockColumn[];
  /** Records that automation may lock, and whether the rows are grouped by them. */
  suspects: Suspect[];
  lines: Lines;
};

const MOST_FAILURES_IN_A_COMMIT = 10_000;

/** Rows that cannot be sent get their outcome here. Without a `wirePath` it is a preview, from which nothing can be sent. */
export async function prepareRound(
  pass: Pass,
  selection: Selection,
  locks: LockPlan,
  org: ConnectedOrg,
  wirePath?: string,
): Promise<Round> {
  const { rows } = pass;
  const isPreview = wirePath === undefined;
  const roles = new Uint8Array(rows.count);
  const [CARRIED, FIRST] = [1, 2];
  for (const record of selection.repeats.values()) for (const row of record.rows) roles[row] = CARRIED;
  for (const row of selection.firstRows) roles[row] = FIRST;

  const attachments = pass.columns.some(({ field }) => holdsFile(field))
    ? new Attachments(dirname(rows.step.file))
    : undefined;
  const maker = await LineMaker.of(pass, org, {
    needsId: (field) => isPreview || locks.needsId(field),
    isPreview,
    isWanted: (row) => roles[row] > 0,
    resolveFile: attachments?.resolve,
  });
  const collector = new KeyCollector(pass, locks, maker.slots, isPreview);
  const lines = new Lines(pass, maker.slots, attachments, wirePath);
  let failures = new OutcomeList();
  let count = 0;

  const fail = (row: number, error: string): void => {
    failures.add(
      row,
      RowState.failed | (rows.outcomes.byRow[row] & (CREATED | UNLINKED)),
      '',
      pass.isLinking ? linkingError(error) : error,
    );
    if (failures.rows.length < MOST_FAILURES_IN_A_COMMIT) return;
    rows.outcomes.commit(failures);
    failures = new OutcomeList();
  };
  const prepareRow = (cells: string[], row: number, line: number): void => {
    const record = selection.repeats.size > 0 ? selection.repeats.get(row) : undefined;
    const merged = record && mergeRows(rows, maker, record, selection.isCut(row), fail);
    const values = record ? merged?.values : maker.valuesOf(cells, row, line, selection.isCut(row));
    if (typeof values === 'string') fail(row, values);
    if (typeof values !== 'object') return;
    lines.add(row, values, merged?.isUnlinked ?? maker.leftUnlinked, merged?.rows);
    collector.add(row, values, cells);
    selection.firstRows[count++] = row;
  };

  try {
    await rows.file.scan(prepareRow, (row) => roles[row] === FIRST);
    rows.outcomes.commit(failures);
    const firstRows = selection.firstRows.subarray(0, count);
    lines.seal(firstRows);
    const { lockColumns, suspects } = await collector.finish(org, firstRows);
    const work = { rows: firstRows, keys: lockColumns.map(({ keys }) => keys), bytesOf: lines.bytesOf };
    adoptFreeSuspects(work, suspects, locks.automation);
    return { pass, work, bytes: lines.bytes, lockColumns, suspects, lines };
  } catch (error) {
    lines.dispose();
    throw error;
  }
}

/** Says that the record is in the org, since a failed row usually means that it is not. */
export const linkingError = (error: string): string => `${error} ${messages.getMessage('row.savedWithoutLinks')}`;
