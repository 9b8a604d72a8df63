import { quoted } from '../../model/quoted.js';
import { asSeen } from '../../model/text.js';
import { shownText } from '../../source/typedCell.js';
import { type Binding, valueField } from '../columns/binding.js';
import type { Scan, Shaping } from './shaping.js';
import { messages } from './shapingMessages.js';

/**
 * A table that takes other values fails no row when its two columns are swapped. It is taken for that when it changes
 * none of the column's values, and two of those are its results.
 */
export async function refuseSwappedTables({ tables, table }: Shaping, bindings: Binding[], scan: Scan): Promise<void> {
  const suspects = [...tables].flatMap(([place, { column, details, entries, keyOf }]) => {
    if (!entries || (details.otherwise === undefined && !details.keepOthers)) return [];
    // An entry that changes nothing is the same either way round.
    const changes = new Map([...entries].flatMap(([key, to]) => (key === seen(to) ? [] : [[key, seen(to)]])));
    // A file that is mapped already looks the same, and loads rightly if it keeps values that its picklist has.
    const fitting = new Set(details.keepOthers ? picklistValuesAt(place, bindings) : []);
    return {
      column,
      keyOf,
      changes,
      results: new Set(changes.values()).difference(fitting),
      found: new Set<string>(),
      isUsed: false,
    };
  });
  if (suspects.every(({ results }) => results.size < 2)) return;
  await scan((cells) => {
    for (const suspect of suspects) {
      const key = suspect.isUsed ? '' : asSeen(suspect.keyOf(cells));
      if (key === '') continue;
      suspect.isUsed = suspect.changes.has(key);
      if (suspect.results.has(key)) suspect.found.add(key);
    }
  });
  const swapped = suspects.find(({ isUsed, found }) => !isUsed && found.size >= 2);
  if (!swapped) return;
  const [one, other] = swapped.found;
  throw messages.createError('error.swappedTable', [table.step.name, ...[swapped.column, one, other].map(quoted)]);
}

const seen = (value: string): string => asSeen(shownText(value));

const picklistValuesAt = (place: number, bindings: Binding[]): string[] =>
  bindings
    .filter(({ shapedFrom }) => shapedFrom?.[0] === place)
    .flatMap((binding) => valueField(binding).picklistValues.flatMap(({ value, label }) => [value, label ?? value]));
