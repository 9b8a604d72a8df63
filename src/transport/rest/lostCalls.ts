import { setTimeout as sleep } from 'node:timers/promises';
import { ResumableStop, unlessRefused } from '../../model/errors.js';
import { count } from '../../model/text.js';
import { seesAllRecords, userIdOf } from '../../salesforce/currentUser.js';
import type { Attempt } from '../../store/journal.js';
import { CLOCK_SLACK_MS, LATEST_LANDING_MS } from '../landing.js';
import { messages } from '../messages.js';
import type { LineResult, TransportHost } from '../transport.js';
import type { Answer, Call } from './call.js';
import { findTraces, type Trace, type Traces } from './traces.js';

/** A call that may have reached the org at `since`, by its clock, and whose reply never came. */
export type LostCall = { attempt: Attempt; call: Call; since: number };

export type Inquiry = {
  host: TransportHost;
  /** Ids of new records that calls have answered with, and that the run may not have stored yet. */
  made: Set<string>;
  signal: AbortSignal;
  isCancelled(): boolean;
};

/** What holds for the lines that were not found. */
type Verdict = 'repeatable' | 'mayLand' | 'neverLanded' | 'unexplained' | 'hidden';

const FIRST_PAUSE_MS = 50;
/** As shares of the patience: how long a call is given to end before it is repeated, and before the run stops for it. */
const WAITS = { repeatable: 1 / 12, other: 1 / 2 };
/** A user who may set these can hide a record from a search by them. */
const AUDIT_FIELDS = /^(CreatedDate|CreatedById|CreatedBy\..*)$/;

/**
 * Learns from the org's records what became of lost calls, which are judged together since their lines may be alike.
 * They are all of one pass, and no other call of it is under way.
 */
export async function settleLostCalls(lost: LostCall[], inquiry: Inquiry): Promise<Answer[]> {
  const { client, stop } = inquiry.host;
  const doubted = lost.map(({ attempt, call }) => attempt.hold?.lines ?? [...call.lines.keys()]);
  const call = { ...lost[0].call, lines: lost.flatMap((each, at) => doubted[at].map((line) => each.call.lines[line])) };
  const sinces = lost.map(({ since }) => since);
  const window = { from: Math.min(...sinces) - CLOCK_SLACK_MS, to: Math.max(...sinces) + LATEST_LANDING_MS };
  const { traces, verdict, isOver } = await watch(call, lost[0].attempt.step, window, inquiry);

  const missing = traces.filter(({ kind }) => kind !== 'saved').length;
  if (verdict === 'mayLand' && missing > 0) {
    const minutes = Math.max(Math.ceil((window.to - client.orgTime) / 60_000), 1);
    stop.drain(new ResumableStop(messages.createError('error.callMayLand', [count(missing)], [minutes])));
  }
  const cause = { repeatable: 'Lost', mayLand: 'MayLand', hidden: 'Hidden' }[verdict as string] ?? 'Unexplained';
  return lost.map((each, at) => {
    const lines = each.call.lines.map((): LineResult => ({ state: 'unknown' }));
    const own = traces.splice(0, doubted[at].length);
    own.forEach((trace, place) => (lines[doubted[at][place]] = resultOf(trace, verdict)));
    return {
      lines,
      orgTime: Math.max(0, ...own.map((trace) => (trace.kind === 'saved' ? trace.orgTime : 0))) || undefined,
      unknownError: messages.getMessage(`row.call${cause}`),
      // Lines that are worth repeating are kept too, in case the run stops first.
      isProvisional: verdict === 'repeatable' || !isOver,
      mayRepeat: verdict === 'repeatable',
    };
  });
}

function resultOf(trace: Trace, verdict: Verdict): LineResult {
  if (trace.kind === 'saved') return { state: 'saved', id: trace.id, created: trace.created };
  return { state: verdict === 'neverLanded' && !(trace.kind === 'record' && trace.isTouched) ? 'unsent' : 'unknown' };
}

/** Looks until every line is found, no more can be learned, or the time for waiting is up. */
async function watch(
  call: Call,
  step: number,
  window: { from: number; to: number },
  { host, made, signal, isCancelled }: Inquiry,
): Promise<{ traces: Trace[]; verdict: Verdict; isOver: boolean }> {
  const { client, stop } = host;
  const isSearchable = call.operation !== 'delete' && !call.header.some((name) => AUDIT_FIELDS.test(name));
  const userId = isSearchable ? await userIdOf(client, call.username) : undefined;
  const startedAt = performance.now();
  let seesAll: boolean | undefined;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, client.patienceMs / 12)) {
    const isOver = client.orgTime > window.to;
    const found = userId ? await unlessRefused(findTraces(host, { step, call, userId, made, ...window })) : undefined;
    const traces = found?.lines ?? call.lines.map((): Trace => ({ kind: 'none' }));
    const saved = traces.filter(({ kind }) => kind === 'saved').length;

    let verdict: Verdict;
    if (isRepeatable(call, found)) verdict = 'repeatable';
    else if (found?.hasUnexplained || saved === traces.length) verdict = 'unexplained';
    else if (!found || !(seesAll ??= await seesAllRecords(client, call.object))) verdict = 'hidden';
    else verdict = isOver ? 'neverLanded' : 'mayLand';

    const waitMs = client.patienceMs * (verdict === 'repeatable' ? WAITS.repeatable : WAITS.other);
    const isHopeless = verdict === 'unexplained' || (verdict === 'repeatable' ? saved > 0 : !found);
    if (isOver || isHopeless || stop.reason || isCancelled() || performance.now() - startedAt > waitMs)
      return { traces, verdict, isOver };
    await sleep(pauseMs, undefined, { signal });
  }
}

/** Two upserts that run side by side both insert, unless the key is unique. */
function isRepeatable({ operation, externalId }: Call, found: Traces | undefined): boolean {
  if (operation !== 'upsert') return operation !== 'insert';
  return externalId !== 'Id' && !!found && (found.isKeyUnique || found.lines.every(({ kind }) => kind !== 'none'));
}
