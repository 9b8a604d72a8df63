import { LostReply, OrgRefusal, ResumableStop } from '../../model/errors.js';
import { count } from '../../model/text.js';
import type { Attempt } from '../../store/journal.js';
import { CLOCK_SLACK_MS, LATEST_LANDING_MS } from '../landing.js';
import { messages } from '../messages.js';
import type { LineResult, TransportHost } from '../transport.js';
import { type Answer, type Call, finalAnswer } from './call.js';
import { makeCall } from './makeCall.js';
import { type Verdict, type Watch, watchOrg } from './watchOrg.js';

/** A call that may have reached the org at `since`, by its clock, and whose reply never came. */
export type LostCall = { attempt: Attempt; call: Call; since: number };

/** A line without a result, and the answer that is to get it. With `isTouched`, its call may have saved it otherwise. */
type Doubt = { values: string[]; answer: Answer; line: number; isTouched: boolean };

const UNKNOWN_ERRORS: Record<Verdict, string> = {
  repeatable: 'row.callLost',
  mayLand: 'row.callMayLand',
  neverLanded: 'row.callUnexplained',
  unexplained: 'row.callUnexplained',
  hidden: 'row.callHidden',
};

/**
 * Learns from the org's records what became of lost calls, and repeats the lines for which that is safe. The calls are
 * judged together, since their lines may be alike. They are all of one pass, and no other call of it is under way.
 */
export async function settleLostCalls(
  host: TransportHost,
  lost: LostCall[],
  given: Pick<Watch, 'made' | 'signal' | 'isStopping'>,
): Promise<Answer[]> {
  const { client, stop } = host;
  const answers = lost.map(({ call }) => finalAnswer(call.lines.map(() => ({ state: 'unknown' }))));
  let doubts = lost.flatMap(({ attempt, call: { lines } }, at) =>
    (attempt.hold?.lines ?? [...lines.keys()]).map((line): Doubt => ({
      values: lines[line],
      answer: answers[at],
      line,
      isTouched: false,
    })),
  );
  const [{ attempt, call }] = lost;
  const sinces = lost.map(({ since }) => since);
  const from = Math.min(...sinces) - CLOCK_SLACK_MS;
  let to = Math.max(...sinces) + LATEST_LANDING_MS;

  for (let failures = 0, failingSince = 0; doubts.length > 0; failures++) {
    const search = {
      ...given,
      step: attempt.step,
      call: { ...call, lines: doubts.map(({ values }) => values) },
      from,
      to,
    };
    const { traces, verdict, isOver } = await watchOrg(host, search);
    doubts = doubts.filter((doubt, place) => {
      const trace = traces[place];
      if (trace.kind === 'saved')
        decide(doubt, { state: 'saved', id: trace.id, created: trace.created }, trace.orgTime);
      doubt.isTouched = trace.kind === 'record' && trace.isTouched;
      return trace.kind !== 'saved';
    });
    const mayRepeat = verdict === 'repeatable' && !given.isStopping();
    for (const answer of answers) {
      answer.unknownError = messages.getMessage(UNKNOWN_ERRORS[verdict]);
      answer.isProvisional = verdict === 'repeatable' ? !mayRepeat : !isOver;
    }
    // A call is one transaction, so one that has saved a line has ended. For an insert a match is too weak a proof of that.
    const hasEnded = ({ answer }: Doubt): boolean =>
      verdict === 'repeatable' && !mayRepeat && failures === 0 && answer.orgTime !== undefined;
    for (const doubt of doubts) if (verdict === 'neverLanded' || hasEnded(doubt)) decide(doubt, { state: 'unsent' });
    if (verdict === 'mayLand') {
      const minutes = Math.max(Math.ceil((to - client.orgTime) / 60_000), 1);
      stop.drain(new ResumableStop(messages.createError('error.callMayLand', [count(doubts.length)], [minutes])));
    }
    if (!mayRepeat) break;

    to = client.orgTime + LATEST_LANDING_MS;
    doubts = await repeat(host, call, doubts);
    failingSince ||= performance.now();
    if (doubts.length > 0) await client.backOff(failures, performance.now() - failingSince, 'its replies are lost');
  }
  return answers;
}

/** Gives the lines that are still in doubt, after another lost reply. */
async function repeat(host: TransportHost, call: Call, doubts: Doubt[]): Promise<Doubt[]> {
  const calls = [...Map.groupBy(doubts, ({ answer }) => answer).values()];
  for (const [at, own] of calls.entries()) {
    try {
      const { lines, orgTime } = await makeCall(host, { ...call, lines: own.map(({ values }) => values) });
      own.forEach((doubt, place) => decide(doubt, lines[place], orgTime));
    } catch (error) {
      if (error instanceof LostReply) return calls.slice(at).flat();
      if (!(error instanceof OrgRefusal)) throw error;
      for (const doubt of own) decide(doubt, { state: 'unsent' });
    }
  }
  return [];
}

/** That a line fails now does not show that it failed then, if its record has been saved since. */
function decide({ answer, line, isTouched }: Doubt, result: LineResult, orgTime = 0): void {
  if (result.state === 'saved' || !isTouched) answer.lines[line] = result;
  answer.orgTime = Math.max(answer.orgTime ?? 0, orgTime) || undefined;
}
