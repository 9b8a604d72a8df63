import { KeyCollector, type LockColumn } from '../locks/keyCollector.js';
import type { LockPlan } from '../locks/lockPlan.js';
import { adoptHarmlessLocks, type PossibleLock } from '../locks/possibleLocks.js';
import type { RecordReader } from '../rows/current/currentValues.js';
import { masterFieldsOf, leavingToCascade } from '../rows/current/leftToCascade.js';
import { matching } from '../rows/current/matching.js';
import { keepsOldValues, keepingOldValues, overwrittenFields } from '../rows/current/oldValues.js';
import { readRound } from '../rows/current/readRound.js';
import type { RoundRecords } from '../rows/current/roundRecords.js';
import { isLookedUp, keepingParentIds } from '../rows/current/sentParents.js';
import { skipsUnchanged, holdingBackUnchanged } from '../rows/current/unchanged.js';
import { findParents } from '../rows/references/findParents.js';
import type { StandIn } from '../rows/references/resolver.js';
import { Attachments, holdsFile } from '../rows/rounds/attachments.js';
import { fillingValues } from '../rows/rounds/fillValues.js';
import { Lines, type LineKeeper } from '../rows/rounds/lines.js';
import { mergingRows } from '../rows/rounds/mergeRows.js';
import { keepingNewerValues } from '../rows/rounds/newerValues.js';
import type { Pass } from '../rows/rounds/pass.js';
import type { Selection } from '../rows/rounds/roundPicker.js';
import { passThrough, scopeOf, type RoundScope, type RoundStage } from '../rows/rounds/roundStage.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { isPolymorphic } from '../salesforce/describe.js';
import type { Work } from '../schedule/work.js';
import type { OldValueFile } from '../store/oldValueFile.js';
import type { RunStore } from '../store/runStore.js';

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

export type RoundOptions = {
  keepLines(): LineKeeper;
  standIn?: StandIn;
  /** The run that is going to send the lines. It keeps their old values, and hears what cannot be read. */
  run?: Pick<RunStore, 'keepOldValues' | 'keepParentIds' | 'note'>;
  /** Reads the current value of every loaded field, whatever the step says. */
  compares?: boolean;
  alsoRead?: string[];
  /** Stands in for the org's own answer, as when a dry run has changed some records. */
  read?: RecordReader;
  /** These see each filled line beside its record, before unchanged ones are held back. */
  stages?(scope: RoundScope, records: RoundRecords | undefined): RoundStage[];
};

/** Passes the selected rows through the stages. Those that are not to be sent get their outcome here. */
export async function prepareRound(
  pass: Pass,
  selection: Selection,
  locks: LockPlan,
  org: ConnectedOrg,
  options: RoundOptions,
): Promise<Round> {
  const { rows } = pass;
  const { run } = options;
  const skips = skipsUnchanged(pass);
  const compares = pass.identity !== undefined && (skips || options.compares === true);
  // No query shows the external Id of a polymorphic parent.
  const scope = scopeOf(pass, selection, org, (field) => locks.needsId(field) || (compares && isPolymorphic(field)));
  const resolvers = await findParents(scope, options.standIn);
  const fileColumns = pass.columns.filter(({ field }) => holdsFile(field));
  const attachments = fileColumns.length > 0 ? new Attachments(pass) : undefined;
  if (attachments) for (const column of fileColumns) resolvers.set(column, attachments.resolve);
  const collector = new KeyCollector(scope, locks);
  const keepsOld = keepsOldValues(pass);
  const records = await readRound(scope, resolvers, {
    fields: [...collector.currentFields, ...masterFieldsOf(rows), ...(options.alsoRead ?? [])],
    compares,
    keepsOld,
    read: options.read,
    tell: (text) => run?.note(text),
  });
  if (records) collector.readFrom(records);

  let lines: Lines | undefined;
  let oldValues: OldValueFile | undefined;
  let parentIds: OldValueFile | undefined;
  try {
    lines = new Lines(pass, scope.slots, attachments, options.keepLines());
    if (keepsOld && records && run) oldValues = run.keepOldValues(rows.index, overwrittenFields(scope));
    const lookedUp = scope.slots.filter(isLookedUp).map(({ field }) => field.name);
    if (lookedUp.length > 0) parentIds = run?.keepParentIds(rows.index, lookedUp);
    const stages = [
      records,
      mergingRows(scope, fillingValues(scope, resolvers, records)),
      matching(scope),
      await keepingNewerValues(scope),
      ...(options.stages?.(scope, records) ?? []),
      parentIds && keepingParentIds(scope.slots, parentIds),
      records && skips && holdingBackUnchanged(scope, records),
      records && oldValues && keepingOldValues(scope, records, oldValues),
      records && run && (await leavingToCascade(scope, records)),
      collector,
      lines,
    ];
    const firstRows = await passThrough(
      stages.filter((stage) => !!stage),
      scope,
    );
    oldValues?.seal();
    oldValues = undefined;
    parentIds?.seal();
    parentIds = undefined;
    scope.outcomes.commit();
    lines.seal(firstRows);
    const { lockColumns, possibleLocks } = await collector.finish(org);
    const work = { rows: firstRows, keys: lockColumns.map(({ keys }) => keys), bytesOf: lines.bytesOf };
    adoptHarmlessLocks(work, possibleLocks, locks.automation);
    lines.gather(work.keys);
    return { pass, work, bytes: lines.bytes, lockColumns, possibleLocks, lines };
  } catch (error) {
    oldValues?.discard();
    parentIds?.discard();
    lines?.dispose();
    throw error;
  } finally {
    records?.dispose();
  }
}
