import { CLEAR, isVerbatimColumn } from '../mapping/columns/binding.js';
import { parseBoolean } from '../mapping/values/booleans.js';
import { isNumeric, PLAIN_NUMBER, readNumber } from '../mapping/values/numbers.js';
import { isText } from '../mapping/values/suspects.js';
import type { Layout } from '../migration/layout.js';
import { isWellFormedId, longId } from '../model/ids.js';
import { quoted } from '../model/quoted.js';
import { unescapeFormula } from '../source/formulaEscape.js';
import { shownText } from '../source/typedCell.js';
import type { Subset } from '../store/subset.js';
import { damageIn } from './damage.js';
import { MARKS } from './format.js';
import { messages } from './messages.js';
import type { DatasetTable, TableColumn } from './openTables.js';
import { keyedId, namedId } from './recordIds.js';

export const nameIn = (cell = ''): string => unescapeFormula(shownText(cell)).trim();

export const isTrue = (cell?: string): boolean => parseBoolean(nameIn(cell)) === 'true';

export const placeOf = ({ columns }: DatasetTable, name: string): number =>
  columns.find(({ field }) => field.name === name)?.place ?? -1;

/** A cell as the org would have given it. What cannot be read is left for its row to fail with. */
export function valueIn(cell: string, { field }: TableColumn, object: string): string {
  const isFlag = field.type === 'boolean' || (field.name.startsWith('Is') && MARKS[object]?.includes(field.name));
  return (isFlag ? parseBoolean(nameIn(cell)) : undefined) ?? unescapeFormula(cell);
}

type Reader = (cells: string[], line: number) => string;

/** For each field that `layout` reads after the Id, what gives its value in a row of the file. */
export const readersOf = (table: DatasetTable, layout: Layout, subset: Subset, objects: string[]): Reader[] =>
  layout.read.slice(1).map((name): Reader => {
    const columns = table.columns.filter(({ field }) => field.name === name);
    const [first] = columns;
    if (name === 'PersonContactId')
      return (cells) => nameIn(cells[first.place]) && keyedId('Contact', nameIn(cells[first.place]));
    if (isNumeric(first.field) && !table.step.decimalSeparator) return numberReader(table, first);
    if (isText(first.field) && !isVerbatimColumn(first.header, table.step)) return textReader(table, first);
    if (first.field.type !== 'reference') return (cells) => valueIn(cells[first.place], first, table.object.name);

    const blanks = ['', CLEAR, ...(table.step.nullTokens ?? [])];
    const finders = columns.map((column) => ({ column, find: finderOf(table, column, subset, objects) }));
    return (cells, line) => {
      const filled = finders.filter(({ column }) => !blanks.includes(nameIn(cells[column.place])));
      if (filled.length > 1)
        throw messages.createError('error.twoParents', [
          table.step.file,
          line,
          ...filled.slice(0, 2).map(({ column }) => quoted(column.header)),
        ]);
      return filled.length > 0 ? filled[0].find(cells, line) : '';
    };
  });

/** An export writes a point. Where a spreadsheet has saved commas, 1,125 would pass for a thousand times as much. */
const numberReader =
  ({ step, object }: DatasetTable, column: TableColumn): Reader =>
  (cells, line) => {
    const cell = valueIn(cells[column.place], column, object.name);
    const [withPoint, withComma] = PLAIN_NUMBER.test(cell.trim())
      ? []
      : (readNumber(cell.trim(), column.field)?.readings ?? []);
    if (withComma === undefined || withComma === withPoint) return cell;
    throw messages.createError('error.whichSeparator', [step.file, line, quoted(column.header), quoted(cell)]);
  };

/** Once it is read, a dataset's text goes to the org as a migration's does, unchecked. */
const textReader =
  ({ step, object }: DatasetTable, column: TableColumn): Reader =>
  (cells, line) => {
    const cell = valueIn(cells[column.place], column, object.name);
    const damage = damageIn(cell);
    if (!damage) return cell;
    throw messages.createError('error.damagedText', [step.file, line, quoted(column.header), quoted(cell), damage]);
  };

/** Gives the subset's Id of the record that a lookup's cell names. */
function finderOf(table: DatasetTable, column: TableColumn, subset: Subset, objects: string[]): Reader {
  const { place, kind, field, from, header } = column;
  if (kind) {
    const personFlag = placeOf(table, 'IsPersonAccount');
    return (cells) => {
      const holder = { object: table.object.name, isPerson: isTrue(cells[personFlag]) };
      const id = namedId(kind, kind.rowOf(nameIn(cells[place]), holder));
      subset.add(id, kind.object);
      return id;
    };
  }
  // A person account brings its contact, with or without a file of contacts.
  const parents = [
    ...new Set([
      ...(from ?? []),
      ...field.referenceTo.filter((each) => each === 'Contact' || (!from && objects.includes(each))),
    ]),
  ];
  return (cells, line) => {
    const key = nameIn(cells[place]);
    const found = parents.map((object) => keyedId(object, key)).filter((id) => subset.find(id));
    if (found.length === 1) return found[0];
    const where = [table.step.file, line, quoted(header), quoted(key)];
    if (found.length > 1) throw messages.createError('error.ambiguousKey', [...where, parents.join(', ')]);
    if (from ?? !isWellFormedId(key))
      throw messages.createError('error.unknownKey', [...where, (from ?? field.referenceTo).join(', ')]);
    // The column is tied to no step, so this is a record of the target.
    const id = longId(key);
    subset.add(id, key.startsWith('005') ? 'User' : field.referenceTo[0]);
    subset.run('UPDATE record SET target = id, isGiven = 1 WHERE id = ?', id);
    return id;
  };
}
