import { quoted } from '../../model/quoted.js';
import { asSeen } from '../../model/text.js';
import { shownText } from '../../source/typedCell.js';
import type { Scan, Shaping } from './shaping.js';
import { messages } from './shapingMessages.js';

/**
 * A table whose two columns are swapped would give `otherwise` to every row. It is taken for that when it changes none of
 * the column's values, and two of those are its results. With `keepOthers`, a file that needs no mapping looks the same.
 */
export async function refuseSwappedTables({ tables, table }: Shaping, scan: Scan): Promise<void> {
  const suspects = [...tables.values()].flatMap(({ column, details, entries, keyOf }) => {
    if (!entries || details.otherwise === undefined) return [];
    // An entry that changes nothing is the same either way round.
    const changes = new Map([...entries].flatMap(([key, to]) => (key === seen(to) ? [] : [[key, seen(to)]])));
    const results = new Set([...changes.values()].filter((result) => !entries.has(result) || changes.has(result)));
    return { column, keyOf, changes, results, found: new Set<string>(), isUsed: false };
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
