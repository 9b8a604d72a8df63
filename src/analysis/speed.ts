import type { Operation } from '../model/plan.js';
import { sameName } from '../salesforce/describe.js';
import type { MeasuredSpeed } from '../store/runIndex.js';
import type { LoadTarget } from '../store/runRecord.js';
import { type OrgShape, rowCost } from './forecast.js';

/** From a published load of a million children of Account: 12,696 s serially and 653 s in parallel. */
export const TYPICAL = { workers: 25, pickUpMs: 2000, crowding: 0.011, msPerRow: 12.6 };

/** What a speed rests on, from the firmest, and the factors by which the true time may lie below and above. */
export const SPREADS = {
  sameLoad: [0.85, 1.15],
  sameObject: [0.7, 1.5],
  sameOrg: [0.5, 2],
  typical: [0.5, 3],
} as const;

export type Basis = 'sameLoad' | 'sameObject' | 'sameOrg' | 'typical';

/** `msPerRow` is on an otherwise idle org. */
export type StepSpeed = { msPerRow: number; basis: Basis; runId?: string };

/** Newest first. */
type History = Array<LoadTarget & MeasuredSpeed>;

export function orgShapeOf(history: History): OrgShape {
  const busiest = Math.max(TYPICAL.workers, ...history.map(({ parallelism }) => Math.round(parallelism)));
  return {
    workers: history.find(({ workers }) => workers)?.workers ?? busiest,
    pickUpMs: history.at(0)?.pickUpMs ?? TYPICAL.pickUpMs,
    crowding: TYPICAL.crowding,
  };
}

export function stepSpeedOf(history: History, object: string, operation: Operation): StepSpeed {
  const ofObject = history.filter((speed) => sameName(speed.object, object));
  const choices: Array<[Basis, MeasuredSpeed | undefined]> = [
    ['sameLoad', ofObject.find((speed) => speed.operation === operation)],
    ['sameObject', ofObject.at(0)],
    ['sameOrg', history.at(0)],
  ];
  for (const [basis, speed] of choices) {
    if (!speed) continue;
    return { msPerRow: speed.msPerRow / rowCost(1, TYPICAL, speed.parallelism), basis, runId: speed.runId };
  }
  return { msPerRow: TYPICAL.msPerRow, basis: 'typical' };
}
