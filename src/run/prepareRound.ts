import { dirname } from 'node:path';
import { KeyCollector, type LockColumn } from '../locks/keyCollector.js';
import type { LockPlan } from '../locks/lockPlan.js';
import { adoptHarmlessLocks, type PossibleLock } from '../locks/possibleLocks.js';
import { findParents } from '../rows/references/findParents.js';
import type { StandIn } from '../rows/references/resolver.js';
import { Attachments, holdsFile } from '../rows/rounds/attachments.js';
import { fillingValues } from '../rows/rounds/fillValues.js';
import { Lines, type LineKeeper } from '../rows/rounds/lines.js';
import { mergingRows } from '../rows/rounds/mergeRows.js';
import { keepingNewerValues } from '../rows/rounds/newerValues.js';
import type { Pass } from '../rows/rounds/pass.js';
import type { Selection } from '../rows/rounds/roundPicker.js';
import { passThrough, scopeOf } from '../rows/rounds/roundStage.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Work } from '../schedule/work.js';

/** Rows that are ready to send: converted, checked, their parents resolved and their locks known. */
export type Round = {
  pass: Pass;
  work: Work;
  /** Bytes of all lines, and the most that one batch may hold beside its header. */
  bytes: { all: number; batch: number };
  lockColumns: LockColumn[];
  /** Records that automation may lock, and whether the rows are grouped by them. */
  possibleLocks: PossibleLock[];
  lines: Lines;
};

export type RoundOptions = { keepLines(): LineKeeper; standIn?: StandIn };

/** Passes the selected rows through the stages. Those that are not to be sent get their outcome here. */
export async function prepareRound(
  pass: Pass,
  selection: Selection,
  locks: LockPlan,
  org: ConnectedOrg,
  options: RoundOptions,
): Promise<Round> {
  const { rows } = pass;
  const scope = scopeOf(pass, selection, org, locks.needsId);
  const resolvers = await findParents(scope, options.standIn);
  const fileColumns = pass.columns.filter(({ field }) => holdsFile(field));
  const attachments = fileColumns.length > 0 ? new Attachments(dirname(rows.step.file)) : undefined;
  if (attachments) for (const column of fileColumns) resolvers.set(column, attachments.resolve);
  const shaping = [mergingRows(scope, fillingValues(scope, resolvers)), await keepingNewerValues(scope)];
  const collector = new KeyCollector(scope, locks);
  const lines = new Lines(pass, scope.slots, attachments, options.keepLines());

  try {
    const firstRows = await passThrough([...shaping.filter((stage) => !!stage), collector, lines], scope);
    scope.outcomes.commit();
    lines.seal(firstRows);
    const { lockColumns, possibleLocks } = await collector.finish(org, firstRows);
    const work = { rows: firstRows, keys: lockColumns.map(({ keys }) => keys), bytesOf: lines.bytesOf };
    adoptHarmlessLocks(work, possibleLocks, locks.automation);
    return { pass, work, bytes: lines.bytes, lockColumns, possibleLocks, lines };
  } catch (error) {
    lines.dispose();
    throw error;
  }
}
