import { setTimeout as sleep } from 'node:timers/promises';
import { unlessRefused } from '../../model/errors.js';
import { seesAllRecords, userIdOf } from '../../salesforce/currentUser.js';
import { setsAuditFields } from '../auditFields.js';
import type { TransportHost } from '../transport.js';
import type { Call } from './call.js';
import { findTraces, type Search, type Trace, type Traces } from './traces.js';

export type Watch = Search & {
  signal: AbortSignal;
  isStopping: () => boolean;
  /** Whether the traces show that each of the lines' calls has landed. */
  haveLanded: (traces: Trace[]) => boolean;
};

/** What holds for the lines that were not found. */
export type Verdict = 'repeatable' | 'mayLand' | 'neverLanded' | 'unexplained' | 'hidden';

const FIRST_PAUSE_MS = 50;
/** As shares of the patience: how long a call is given to end before it is repeated, and before the run stops for it. */
const WAITS = { repeatable: 1 / 12, other: 1 / 2 };
/** A proxy may date the replies by its own clock, and a laptop may sleep in the middle of a request. */
const MOST_CLOCK_ERROR_MS = 3_600_000;

/** Undefined where the org will not show the lines' records. */
export async function lookInOrg(host: TransportHost, search: Search): Promise<Traces | undefined> {
  const { operation, header, username } = search.call;
  if (operation === 'delete' || setsAuditFields(header)) return undefined;
  const userId = await userIdOf(host.client, username);
  return userId === undefined ? undefined : unlessRefused(findTraces(host, search, userId));
}

/** Looks until every line is found, no more can be learned, or the time for waiting is up. */
export async function watchOrg(
  host: TransportHost,
  { signal, isStopping, haveLanded, ...search }: Watch,
): Promise<{ traces: Trace[]; verdict: Verdict; isOver: boolean; mayLand: boolean }> {
  const { client } = host;
  const { call } = search;
  const startedAt = performance.now();
  let seesAll: boolean | undefined;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, client.patienceMs / 12)) {
    const isOver = client.orgTime > search.to;
    const found = await lookInOrg(host, search);
    // Where the org will not show a record, a line may have saved it.
    const traces =
      found?.lines ??
      call.lines.map((): Trace => ({ kind: 'record', isTouched: call.operation !== 'delete', isNew: false }));
    const saved = traces.filter(({ kind }) => kind === 'saved').length;
    const mayLand = !isOver && !haveLanded(traces);

    let verdict: Verdict;
    if (mayLand && mayOverwrite(call)) verdict = 'mayLand';
    else if (isRepeatable(call, found)) verdict = 'repeatable';
    else if (found?.hasUnexplained || saved === traces.length) verdict = 'unexplained';
    else if (!found?.showsDeleted || !(seesAll ??= await seesAllRecords(client, call.object))) verdict = 'hidden';
    else if (!isOver) verdict = 'mayLand';
    else verdict = (await hasLookalikes(host, search, traces)) ? 'unexplained' : 'neverLanded';

    const waitMs = client.patienceMs * (verdict === 'repeatable' ? WAITS.repeatable : WAITS.other);
    const isHopeless = verdict === 'unexplained' || (verdict === 'repeatable' ? saved > 0 : !found);
    if (isOver || isHopeless || isStopping() || performance.now() - startedAt > waitMs)
      return { traces, verdict, isOver, mayLand };
    await sleep(pauseMs, undefined, { signal });
  }
}

/** A record with a missing line's values, stamped outside the time of its call, may be its work all the same. */
async function hasLookalikes(host: TransportHost, search: Search, traces: Trace[]): Promise<boolean> {
  const [from, to] = [search.from - MOST_CLOCK_ERROR_MS, search.to + MOST_CLOCK_ERROR_MS];
  const made = new Set([...search.made, ...traces.flatMap((trace) => (trace.kind === 'saved' ? trace.id : []))]);
  const lines = search.call.lines.filter((_, line) => traces[line].kind === 'none');
  const found = await lookInOrg(host, { ...search, call: { ...search.call, lines }, from, to, made });
  return !found || found.lines.some(({ kind }) => kind === 'saved');
}

const mayOverwrite = ({ isWrittenAgain, operation }: Call): boolean =>
  isWrittenAgain && (operation === 'update' || operation === 'upsert');

/** Two upserts that run side by side both insert, unless the key is unique. */
function isRepeatable({ operation, externalId }: Call, found: Traces | undefined): boolean {
  if (operation !== 'upsert') return operation !== 'insert';
  return externalId !== 'Id' && !!found && (found.isKeyUnique || found.lines.every(({ kind }) => kind !== 'none'));
}
