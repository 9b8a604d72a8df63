import { dirname } from 'node:path';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { Work } from '../../schedule/work.js';
import { KeyCollector, type LockColumn } from '../../locks/keyCollector.js';
import type { LockPlan } from '../../locks/lockPlan.js';
import { adoptFreeSuspects, type Suspect } from '../../locks/suspects.js';
import { Attachments, holdsFile } from './attachments.js';
import { LineMaker } from './lineMaker.js';
import { Lines } from './lines.js';
import { mergingRows } from './mergeRows.js';
import type { Pass } from './pass.js';
import type { Selection } from './roundPicker.js';
import { keepingNewerValues } from './newerValues.js';
import { RoundOutcomes } from './roundOutcomes.js';
import type { Line, RoundScope } from './roundStage.js';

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
  const outcomes = new RoundOutcomes(pass);
  const scope: RoundScope = {
    pass,
    org,
    selection,
    slots: maker.slots,
    outcomes,
    isFirst: (row) => roles[row] === FIRST,
  };
  const convert = (line: Line): boolean => {
    const values = maker.valuesOf(line.cells, line.row, line.fileLine, selection.isCut(line.row));
    if (typeof values === 'string') outcomes.fail(line.row, values);
    else [line.values, line.isUnlinked] = [values, maker.leftUnlinked];
    return typeof values !== 'string';
  };
  let count = 0;

  try {
    const stages = [mergingRows(scope, { take: convert }), await keepingNewerValues(scope)].filter((stage) => !!stage);
    await rows.file.scan((cells, row, fileLine) => {
      const line: Line = { row, cells, fileLine, values: cells, carried: undefined, isUnlinked: false };
      for (const stage of stages) if (!stage.take(line)) return;
      lines.add(row, line.values, line.isUnlinked, line.carried);
      collector.add(row, line.values, cells);
      selection.firstRows[count++] = row;
    }, scope.isFirst);
    outcomes.commit();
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
