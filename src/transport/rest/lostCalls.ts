import { LostReply, OrgRefusal, ResumableStop } from '../../model/errors.js';
import { longId } from '../../model/ids.js';
import { count } from '../../model/text.js';
import { deletedAmong } from '../../salesforce/deletedRecords.js';
import { fieldNamed } from '../../salesforce/describe.js';
import type { Attempt } from '../../store/journal.js';
import { CLOCK_SLACK_MS, LATEST_LANDING_MS } from '../landing.js';
import { messages } from '../messages.js';
import type { LineResult, TransportHost } from '../transport.js';
import { type Answer, type Call, finalAnswer, type Mark } from './call.js';
import { makeCall } from './makeCall.js';
import type { Trace } from './traces.js';
import { lookInOrg, type Verdict, type Watch, watchOrg } from './watchOrg.js';

/** A call whose reply never came. */
export type LostCall = Omit<Mark, 'answer'> & { attempt: Attempt; call: Call };

type Circumstances = Pick<Watch, 'made' | 'signal' | 'isStopping'> & {
  /** True if the run takes back lines that are lost every time, to send them another way. */
  handOver: (reason: string) => boolean;
};

/** A line without a result, and the answer that is to get it. `trace` is what the org last showed of it. */
type Doubt = { of: LostCall; values: string[]; answer: Answer; line: number; trace: Trace };

/** What a line got when it went again. */
type Repeat = { doubt: Doubt; result: LineResult; orgTime?: number };

const UNKNOWN_ERRORS: Record<Verdict, string> = {
  repeatable: 'row.callLost',
  mayLand: 'row.callMayLand',
  neverLanded: 'row.callUnexplained',
  unexplained: 'row.callUnexplained',
  hidden: 'row.callHidden',
};

const KEEPS_BREAKING = 'its replies are lost';
/** What a second delete may get, where the first has left nothing in the Recycle Bin. */
const NO_SUCH_RECORD = /^(INVALID_CROSS_REFERENCE_KEY|NOT_FOUND):/;

/**
 * Learns from the org's records what became of lost calls, and repeats the lines for which that is safe. The calls are
 * judged together, since their lines may be alike. They are all of one pass, and no other call of it is under way.
 */
export async function settleLostCalls(host: TransportHost, lost: LostCall[], given: Circumstances): Promise<Answer[]> {
  const { client } = host;
  const answers = lost.map(({ call }) => finalAnswer(call.lines.map(() => ({ state: 'unknown' }))));
  let doubts = lost.flatMap(({ attempt, call: { lines } }, at) =>
    (attempt.hold?.lines ?? [...lines.keys()]).map((line): Doubt => ({
      of: lost[at],
      values: lines[line],
      answer: answers[at],
      line,
      trace: { kind: 'none' },
    })),
  );
  const [{ attempt, call }] = lost;
  const from = Math.min(...lost.map(({ since }) => since)) - CLOCK_SLACK_MS;
  let to = Math.max(...lost.map(({ since, repeatedAt }) => repeatedAt ?? since)) + LATEST_LANDING_MS;
  const searchFor = (some: Doubt[]): Watch => ({
    ...given,
    step: attempt.step,
    call: callOf(call, some),
    from,
    to,
    haveLanded: (traces) => callsAmong(some.filter((_, place) => traces[place].kind === 'saved')) === callsAmong(some),
  });

  for (let repeats = 0, failingSince = 0, isGivenUp = false; doubts.length > 0; repeats++) {
    const { traces, verdict, isOver, mayLand } = await watchOrg(host, searchFor(doubts));
    doubts.forEach((doubt, place) => (doubt.trace = traces[place]));
    for (const doubt of doubts) takeTrace(doubt);
    doubts = doubts.filter(({ trace }) => trace.kind !== 'saved');

    const isRepeatable = verdict === 'repeatable';
    const goesAgain = isRepeatable && !isGivenUp && !given.isStopping();
    // Unseen, a repeat could not tell which records the first call made. The run keeps that doubt when it sends them.
    const mayRepeat = isGivenUp || (verdict === 'hidden' && (await hasUniqueKey(host, call)));
    const unknownError = messages.getMessage(UNKNOWN_ERRORS[verdict]);
    for (const answer of answers)
      Object.assign(answer, { unknownError, mayRepeat, isProvisional: isRepeatable ? !goesAgain : !isOver });
    if (mayLand && (goesAgain || mayRepeat)) host.note(messages.getMessage('note.callMayLand', [call.object]));

    if (!goesAgain) {
      // A call is one transaction, so one that has saved a line has ended. For an insert a match is too weak a proof of that.
      const hasEnded = ({ answer }: Doubt): boolean => isRepeatable && repeats === 0 && answer.orgTime !== undefined;
      for (const doubt of doubts) if (verdict === 'neverLanded' || hasEnded(doubt)) decide(doubt, { state: 'unsent' });
      if (verdict === 'mayLand') stopUntil(host, to, doubts.length);
      break;
    }

    to = client.orgTime + LATEST_LANDING_MS;
    const repeated = await repeat(host, call, doubts);
    if (call.operation === 'delete') await creditDeleted(host, call, repeated);
    await takeRepeats(host, call, repeated, searchFor);
    doubts = doubts.filter((doubt) => !repeated.some((each) => each.doubt === doubt));
    if (doubts.length === 0) break;
    const waitedMs = performance.now() - (failingSince ||= performance.now());
    // The org has answered queries all the while, so it is the call that breaks.
    isGivenUp = waitedMs >= client.patienceMs && given.handOver(KEEPS_BREAKING);
    if (!isGivenUp) await client.backOff(repeats, waitedMs, KEEPS_BREAKING);
  }
  return answers;
}

const callsAmong = (doubts: Doubt[]): number => new Set(doubts.map(({ answer }) => answer)).size;

const callOf = (call: Call, doubts: Doubt[]): Call => ({ ...call, lines: doubts.map(({ values }) => values) });

async function hasUniqueKey({ schema }: TransportHost, { object, externalId }: Call): Promise<boolean> {
  const key = externalId === undefined ? undefined : fieldNamed(await schema.describe(object), externalId);
  return key?.unique === true && key.type !== 'id';
}

function stopUntil({ client, stop }: TransportHost, orgTime: number, lines: number): void {
  const minutes = Math.max(Math.ceil((orgTime - client.orgTime) / 60_000), 1);
  stop.drain(new ResumableStop(messages.createError('error.callMayLand', [count(lines)], [minutes])));
}

/** Makes each call again with its lines in doubt, until another reply is lost. */
async function repeat(host: TransportHost, call: Call, doubts: Doubt[]): Promise<Repeat[]> {
  const repeated: Repeat[] = [];
  for (const own of Map.groupBy(doubts, ({ answer }) => answer).values()) {
    const { attempt, since } = own[0].of;
    // A later process must know that this one, too, may land late.
    const mark = (): void =>
      host.journal.mark(attempt, JSON.stringify({ since, repeatedAt: host.client.orgTime } satisfies Mark));
    try {
      const { lines, orgTime } = await makeCall(host, callOf(call, own), mark);
      repeated.push(...own.map((doubt, place) => ({ doubt, result: lines[place], orgTime })));
    } catch (error) {
      if (error instanceof LostReply) break;
      if (!(error instanceof OrgRefusal)) throw error;
      repeated.push(...own.map((doubt): Repeat => ({ doubt, result: { state: 'unsent' } })));
    }
  }
  return repeated;
}

/** A repeat may fail for a passing cause before it finds that the first call has deleted the record. */
async function creditDeleted({ client, schema }: TransportHost, { object }: Call, repeated: Repeat[]): Promise<void> {
  const unsaved = repeated.filter(({ result }) => result.state !== 'saved');
  const idOf = ({ doubt }: Repeat): string => doubt.values[0];
  const isDeleted = await deletedAmong(client, await schema.describe(object), unsaved.map(idOf));
  for (const each of unsaved)
    if (isDeleted(idOf(each))) each.result = { state: 'saved', id: longId(idOf(each)), created: false };
}

/**
 * The first call may have made a record that its repeat only updated, or have ended so late that the repeat ran into
 * it. So the org is asked once more about such lines.
 */
async function takeRepeats(
  host: TransportHost,
  { operation }: Call,
  repeated: Repeat[],
  searchFor: (doubts: Doubt[]) => Watch,
): Promise<void> {
  const isPlain = ({ result }: Repeat): boolean =>
    result.state === 'saved' && (result.created || operation !== 'upsert');
  const suspects = repeated.filter((each) => !isPlain(each)).map(({ doubt }) => doubt);
  const found = suspects.length > 0 ? await lookInOrg(host, searchFor(suspects)) : undefined;
  for (const { doubt, result, orgTime } of repeated) {
    const [before, now] = [doubt.trace, found?.lines[suspects.indexOf(doubt)]];
    if (result.state === 'saved') {
      const wasAnothers = before.kind === 'record' && !before.isTouched;
      const isNew = now !== undefined && now.kind !== 'none' && now.isNew && !wasAnothers;
      decide(doubt, { ...result, created: result.created || isNew }, orgTime);
    } else if (!(operation === 'delete' && result.state === 'failed' && NO_SUCH_RECORD.test(result.error))) {
      doubt.trace = now ?? before;
      if (!takeTrace(doubt)) decide(doubt, result, orgTime);
    }
  }
}

/** True if the trace shows the line as saved, which is then its result. */
function takeTrace(doubt: Doubt): boolean {
  const { trace } = doubt;
  if (trace.kind === 'saved') decide(doubt, { state: 'saved', id: trace.id, created: trace.isNew }, trace.orgTime);
  return trace.kind === 'saved';
}

/** That a line fails now does not show that it failed then, if its record has been saved since. */
function decide({ answer, line, trace }: Doubt, result: LineResult, orgTime = 0): void {
  if (result.state === 'saved' || !(trace.kind === 'record' && trace.isTouched)) answer.lines[line] = result;
  answer.orgTime = Math.max(answer.orgTime ?? 0, orgTime) || undefined;
}
