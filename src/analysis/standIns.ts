import type { StandIn } from '../rows/references/resolver.js';

/** In a preview nothing has been loaded, so a parent that the plan will load has this in place of an Id. */
export const standIn: StandIn = (step, row) => `~${step.toString(36)}~${row}`;

export function rowBehindStandIn(id: string): { step: number; row: number } | undefined {
  const [before, step, row] = id.split('~');
  return before === '' && row ? { step: parseInt(step, 36), row: Number(row) } : undefined;
}
