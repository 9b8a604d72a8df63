import { Messages } from '@salesforce/core';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'planFile');

/** `step` should wait for `on`. Strength 0 is a must; of the others, the highest number gives way first. */
export type Need = { step: number; on: number; strength: number };

export type StepOrder<N extends Need> = {
  /** Step numbers, each after those that it waits for, and otherwise as written. */
  order: number[];
  waitsFor: number[][];
  /** The needs that had to give way to break a circle. */
  broken: N[];
};

export function orderSteps<N extends Need>(names: string[], needs: N[]): StepOrder<N> {
  const waitsFor = names.map(() => new Set<number>());
  const ancestorsOf = (step: number, found = new Set<number>()): Set<number> => {
    for (const parent of [...waitsFor[step]].sort((one, other) => one - other))
      if (!found.has(parent)) ancestorsOf(parent, found);
    return found.add(step);
  };

  const broken: N[] = [];
  for (const need of needs.toSorted((one, other) => one.strength - other.strength)) {
    if (!ancestorsOf(need.on).has(need.step)) waitsFor[need.step].add(need.on);
    else if (need.strength > 0) broken.push(need);
    else throw messages.createError('error.circularSteps', [names[need.step], names[need.on]]);
  }
  const order = names.reduce((found, _, step) => ancestorsOf(step, found), new Set<number>());
  return { order: [...order], waitsFor: waitsFor.map((steps) => [...steps]), broken };
}
