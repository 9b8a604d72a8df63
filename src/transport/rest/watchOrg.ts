import { setTimeout as sleep } from 'node:timers/promises';
import { unlessRefused } from '../../model/errors.js';
import { seesAllRecords, userIdOf } from '../../salesforce/currentUser.js';
import type { TransportHost } from '../transport.js';
import type { Call } from './call.js';
import { findTraces, type Search, type Trace, type Traces } from './traces.js';

export type Watch = Omit<Search, 'userId'> & { signal: AbortSignal; isStopping(): boolean };

/** What holds for the lines that were not found. */
export type Verdict = 'repeatable' | 'mayLand' | 'neverLanded' | 'unexplained' | 'hidden';

const FIRST_PAUSE_MS = 50;
/** As shares of the patience: how long a call is given to end before it is repeated, and before the run stops for it. */
const WAITS = { repeatable: 1 / 12, other: 1 / 2 };
/** A user who may set these can hide a record from a search by them. */
const AUDIT_FIELDS = /^(CreatedDate|CreatedById|CreatedBy\..*)$/;

/** Looks until every line is found, no more can be learned, or the time for waiting is up. */
export async function watchOrg(
  host: TransportHost,
  { signal, isStopping, ...search }: Watch,
): Promise<{ traces: Trace[]; verdict: Verdict; isOver: boolean }> {
  const { client } = host;
  const { call } = search;
  const isSearchable = call.operation !== 'delete' && !call.header.some((name) => AUDIT_FIELDS.test(name));
  const userId = isSearchable ? await userIdOf(client, call.username) : undefined;
  const startedAt = performance.now();
  let seesAll: boolean | undefined;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, client.patienceMs / 12)) {
    const isOver = client.orgTime > search.to;
    const found = userId ? await unlessRefused(findTraces(host, { ...search, userId })) : undefined;
    // Where the org will not show a record, a line may have saved it.
    const traces =
      found?.lines ?? call.lines.map((): Trace => ({ kind: 'record', isTouched: call.operation !== 'delete' }));
    const saved = traces.filter(({ kind }) => kind === 'saved').length;

    let verdict: Verdict;
    if (isRepeatable(call, found)) verdict = 'repeatable';
    else if (found?.hasUnexplained || saved === traces.length) verdict = 'unexplained';
    else if (!found || !(seesAll ??= await seesAllRecords(client, call.object))) verdict = 'hidden';
    else verdict = isOver ? 'neverLanded' : 'mayLand';

    const waitMs = client.patienceMs * (verdict === 'repeatable' ? WAITS.repeatable : WAITS.other);
    const isHopeless = verdict === 'unexplained' || (verdict === 'repeatable' ? saved > 0 : !found);
    if (isOver || isHopeless || isStopping() || performance.now() - startedAt > waitMs)
      return { traces, verdict, isOver };
    await sleep(pauseMs, undefined, { signal });
  }
}

/** Two upserts that run side by side both insert, unless the key is unique. */
function isRepeatable({ operation, externalId }: Call, found: Traces | undefined): boolean {
  if (operation !== 'upsert') return operation !== 'insert';
  return externalId !== 'Id' && !!found && (found.isKeyUnique || found.lines.every(({ kind }) => kind !== 'none'));
}
