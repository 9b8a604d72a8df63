import { hash } from 'node:crypto';
import type { MigrationContext } from '../migration/context.js';
import { subsetWriterFor } from '../migration/subsetWriter.js';
import { quoted } from '../model/quoted.js';
import type { Subset } from '../store/subset.js';
import { isTrue, nameIn, placeOf, readersOf, valueIn } from './cells.js';
import { messages } from './messages.js';
import type { DatasetTable } from './openTables.js';
import { keyedId, keylessId } from './recordIds.js';

/** Puts the files' rows into the subset, as if they had been read from an org. Gives the standard price book's Id. */
export async function readTables(
  context: MigrationContext,
  tables: DatasetTable[],
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { subset, layouts } = context;
  subset.run(
    'CREATE TABLE origin (id TEXT PRIMARY KEY, object TEXT, line INTEGER, ordinal INTEGER, UNIQUE (object, ordinal))',
  );
  // A row may name one that comes later, so all keys are read first.
  subset.clearPicks();
  for (const table of tables) await addRows(table, subset, signal);
  subset.run("INSERT OR IGNORE INTO record (id, object) SELECT value, 'Contact' FROM pick");

  let standardBook: string | undefined;
  const objects = tables.map(({ object }) => object.name);
  for (const table of tables) {
    const object = table.object.name;
    context.onReading?.(object);
    const layout = await layouts.of(object);
    const [write, readers] = [await subsetWriterFor(context, layout), readersOf(table, layout, subset, objects)];
    const standardFlag = object === 'Pricebook2' ? placeOf(table, 'IsStandard') : -1;
    let ordinal = 0;
    await table.file.read((cells, line) => {
      signal?.throwIfAborted();
      const select = 'SELECT seq, id FROM origin JOIN record USING (id) WHERE origin.object = ? AND ordinal = ?';
      const [{ seq, id }] = subset.all<{ seq: number; id: string }>(select, object, ordinal++);
      write(seq, [id, ...readers.map((read) => read(cells, line))]);
      if (standardFlag < 0 || !isTrue(cells[standardFlag])) return;
      if (standardBook) throw messages.createError('error.twoStandardBooks', [table.step.file, line]);
      standardBook = id;
    });
  }
  const isStandardPrice = "object = 'PricebookEntry' AND seq IN (SELECT child FROM link WHERE parent = ?)";
  if (standardBook) subset.run(`UPDATE record SET kind = '-standard' WHERE ${isStandardPrice}`, standardBook);
  return standardBook;
}

/** The line of its file on which a record's row starts. */
export const lineOf = (subset: Subset, id: string): number => subset.number('SELECT line FROM origin WHERE id = ?', id);

/** Also picks the contacts that person accounts bring. */
async function addRows(table: DatasetTable, subset: Subset, signal?: AbortSignal): Promise<void> {
  const { step, keyPlace } = table;
  const object = table.object.name;
  const contactPlace = placeOf(table, 'PersonContactId');
  const repeats = new Map<string, number>();
  let ordinal = 0;
  await table.file.read((cells, line) => {
    signal?.throwIfAborted();
    const [key, contact] = [nameIn(cells[keyPlace]), nameIn(cells[contactPlace])];
    const first = key ? keyedId(object, key) : keylessId(object, digestOf(table, cells));
    let id = first;
    if (!subset.add(id, object)) {
      if (key) throw messages.createError('error.repeatedKey', [step.file, line, quoted(key), lineOf(subset, id)]);
      repeats.set(first, (repeats.get(first) ?? 1) + 1);
      subset.add((id = `${first}-${repeats.get(first)}`), object);
    }
    subset.run('INSERT INTO origin VALUES (?, ?, ?, ?)', id, object, line, ordinal++);
    if (!contact) return;
    const earlier = subset.detailOf(keyedId('Contact', contact));
    if (earlier) throw messages.createError('error.repeatedKey', [step.file, line, quoted(contact), earlier]);
    subset.pick(keyedId('Contact', contact), String(line));
  });
}

/** Stays the same when rows or columns are moved, or an empty column is added. */
function digestOf({ columns, object }: DatasetTable, cells: string[]): string {
  const values = columns.flatMap((column) =>
    cells[column.place] === ''
      ? []
      : JSON.stringify([column.header.toLowerCase(), valueIn(cells[column.place], column, object.name)]),
  );
  return hash('sha256', values.sort().join()).slice(0, 20);
}
