import type { Binding } from '../columns/binding.js';
import type { Layout } from '../columns/layout.js';
import { messages } from './shapingMessages.js';

/** An owner that a step of the plan makes is neither missing nor inactive. */
export const namesOwner = ({ field, fromSteps }: Binding): boolean => field.name === 'OwnerId' && !fromSteps;

export const ownerColumnKey = ({ column, lookup }: Binding): string => `${lookup?.object.name ?? 'Id'}:${column}`;

/** Blanks the owners that are replaced, and adds a column that has the fallback owner in their rows. */
export function withFallbackOwner(
  bindings: Binding[],
  { id, replaces }: NonNullable<Layout['fallbackOwner']>,
): Binding[] {
  const tests = new Map(
    bindings.filter(namesOwner).map((binding) => {
      const replaced = new Set(replaces[ownerColumnKey(binding)]);
      return [binding, (cells: string[]) => replaced.has(binding.read(cells).trim())];
    }),
  );
  const [[first] = []] = tests;
  if (!first) return bindings;
  const all = [...tests.values()];
  const kept = bindings.map((binding): Binding => {
    const isReplaced = tests.get(binding);
    return isReplaced ? { ...binding, read: (cells) => (isReplaced(cells) ? '' : binding.read(cells)) } : binding;
  });
  const read = (cells: string[]): string => (all.some((isReplaced) => isReplaced(cells)) ? id : '');
  return [...kept, { field: first.field, column: messages.getMessage('info.fallbackOwner'), read }];
}
