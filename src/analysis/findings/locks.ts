import type { LockColumn } from '../../locks/keyCollector.js';
import { duration } from '../../model/text.js';
import { measureSkew } from '../../schedule/skew.js';
import { CALLS_AT_ONCE } from '../../transport/rest/call.js';
import { toSeconds } from '../estimate.js';
import { inFileOrder } from '../fileOrder.js';
import { type Finding, finding, listed, percent, say } from '../finding.js';
import { type OrgShape, rowCost } from '../forecast.js';
import { isOwner, type Lookup } from '../lookups.js';
import type { StepPreview } from '../preview.js';

/** A step's time in the org, sent in each of three ways, and the least that its busiest lock allows. */
export type Timing = { scheduled: number; fileOrder: number; serial: number; floor: number };

/** Below this, a floor or a contention is not worth a reader's time. */
const NOTABLE_FACTOR = 1.1;
const FEWEST_ROWS_TO_MATTER = 2000;

/** Which lookups lock and why, and what that does to the time. `scheduled` is in seconds. */
export function lockFindings(
  step: StepPreview,
  lookups: Lookup[],
  scheduled: number,
  shape: OrgShape,
): { timing: Timing; findings: Finding[] } {
  const { work } = step.round;
  const { msPerRow } = step.speed;
  const lines = work.rows.length;
  const { pickUpMs, workers } = step.byRest.rows ? { pickUpMs: 0, workers: CALLS_AT_ONCE } : shape;
  const secondsFor = (rows: number, running = 1): number =>
    rows > 0 ? toSeconds(pickUpMs + (rows * rowCost(msPerRow, shape, running)) / running) : 0;
  const busiest = Math.min(measureSkew(work).busiestKey, lines);
  const unsorted = inFileOrder(work, msPerRow, shape);
  const timing = {
    scheduled,
    fileOrder: toSeconds(unsorted.ms),
    serial: secondsFor(lines),
    floor: secondsFor(busiest),
  };

  const name = step.rows.step.name;
  const findings = lines > 0 ? lockingLookups(step, lookups, timing.floor) : [];
  const spread = secondsFor(lines, workers);
  const costOf = (seconds: number): number => toSeconds(Math.max(seconds - spread, 0) * 1000);
  if (lines < FEWEST_ROWS_TO_MATTER) return { timing, findings };
  if (step.rows.step.serial) {
    findings.push(
      finding('SERIAL_MODE', 'warning', [], { step: name, evidence: { rows: lines }, costSeconds: costOf(scheduled) }),
    );
  } else if (timing.floor > spread * NOTABLE_FACTOR && busiest >= FEWEST_ROWS_TO_MATTER) {
    const evidence = { rows: busiest, floorSeconds: timing.floor, spreadSeconds: spread };
    const tokens = [busiest, duration(timing.floor), duration(spread)];
    findings.push(
      finding('LOCK_FLOOR', 'warning', tokens, { step: name, evidence, costSeconds: costOf(timing.floor) }),
    );
  }
  if (unsorted.waitingShare > 0 && timing.fileOrder > scheduled * NOTABLE_FACTOR) {
    const evidence = { waitingPercent: Math.round(unsorted.waitingShare * 100), fileOrderSeconds: timing.fileOrder };
    findings.push(finding('FILE_ORDER_CONTENTION', 'info', [percent(unsorted.waitingShare)], { step: name, evidence }));
  }
  return { timing, findings };
}

function lockingLookups({ rows, round }: StepPreview, lookups: Lookup[], floorSeconds: number): Finding[] {
  const reasons = new Map<string, LockColumn['reason']>(round.lockColumns.map(({ name, reason }) => [name, reason]));
  for (const { name, adopted } of round.possibleLocks) if (adopted) reasons.set(name, 'suspect');
  const locking = [...reasons].filter(([, reason]) => reason !== 'ownRecord');
  const free = lookups.filter((each) => !reasons.has(each.field.name) && !isOwner(each)).map(({ field }) => field.name);
  if (locking.length + free.length === 0) return [];
  const details = locking.map(([name, reason]) => say(`lock.${reason}`, name));
  if (free.length > 0) details.push(say('lock.none', listed(free)));
  return [
    finding('LOCKING_LOOKUPS', 'info', [listed(locking.map(([name]) => name)) || say('lock.nothing')], {
      step: rows.step.name,
      evidence: { ...Object.fromEntries(locking), floorSeconds },
      details,
      action: '',
    }),
  ];
}
