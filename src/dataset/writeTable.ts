import { setImmediate as nextTurn } from 'node:timers/promises';
import { CLEAR } from '../mapping/columns/binding.js';
import { lookupNamed } from '../mapping/columns/matchColumn.js';
import type { Layout } from '../migration/layout.js';
import { csvLine } from '../salesforce/csv.js';
import { type Field, sameName } from '../salesforce/describe.js';
import { escapeFormula } from '../source/formulaEscape.js';
import type { Output } from '../store/outputSet.js';
import { damageIn } from './damage.js';
import { KEY_COLUMN, MARKS, namedColumnsOf } from './format.js';
import type { ReadOrg } from './readOrg.js';

const PAGE_ROWS = 2000;

/** A person's contact has a row too, for an org without person accounts. */
export const HAS_ROW = '(isCopied OR EXISTS (SELECT 1 FROM person WHERE contact = id))';

type Column = { header: string; from?: string[]; cellOf(cells: string[]): string };

export type WrittenTable = {
  records: number;
  /** For each column of keys, the objects whose rows it names. */
  keyColumns: Array<[header: string, from: string[]]>;
  /** The columns in which the org's own text looks damaged, so that a load must not stop at it. */
  verbatim: string[];
};

/** Writes an object's records in the order of their Ids, and its fields in that of their names. */
export async function writeTable(
  read: ReadOrg,
  layout: Layout,
  output: Output,
  signal?: AbortSignal,
): Promise<WrittenTable> {
  const object = layout.source.name;
  const columns = columnsOf(read, layout);
  output.write(csvLine([KEY_COLUMN, ...columns.map(({ header }) => header)]));

  const verbatim = new Set<string>();
  const textOf = (column: Column, cells: string[]): string => {
    const cell = column.cellOf(cells);
    if (damageIn(cell)) verbatim.add(column.header);
    return escapeFormula(cell);
  };

  const page = `SELECT id, cells FROM record JOIN content USING (seq)
    WHERE +object = ? AND id > ? AND ${HAS_ROW} ORDER BY id LIMIT ${PAGE_ROWS}`;
  let [records, last] = [0, ''];
  for (let rows; (rows = read.subset.all<{ id: string; cells: string }>(page, object, last)).length > 0;) {
    for (const row of rows) {
      const cells = JSON.parse(row.cells) as string[];
      output.write(csvLine([row.id, ...columns.map((column) => textOf(column, cells))]));
    }
    [records, last] = [records + rows.length, rows[rows.length - 1].id];
    await nextTurn();
    signal?.throwIfAborted();
  }
  return {
    records,
    keyColumns: columns.flatMap(({ header, from }) => (from ? [[header, from] as [string, string[]]] : [])),
    verbatim: [...verbatim].sort(),
  };
}

/** The files have the value of a field, or of a parent's by a path such as Account.Name. */
function isWritten(read: ReadOrg, object: string, path: string): boolean {
  const layout = read.layouts.known.get(object);
  if (!layout || !read.objects.includes(object)) return false;
  const has = (name: string): boolean => columnsOf(read, layout).some(({ header }) => sameName(header, name));
  const [first, rest = ''] = path.split(/\.(.*)/s);
  const lookup = lookupNamed(layout.source, first);
  return (
    has(path) || (lookup !== undefined && has(lookup.name) && isWritten(read, lookup.referenceTo.at(-1) ?? '', rest))
  );
}

/** What an object is matched on, and the files lack. A load would take it for blank, find nothing, and not ask. */
export const unwrittenKeysOf = (read: ReadOrg, object: string): string[] =>
  read.template.objects?.[object]?.matchOn?.filter((path) => !isWritten(read, object, path)) ?? [];

function columnsOf(read: ReadOrg, layout: Layout): Column[] {
  const plain = (header: string): Column[] => {
    const place = layout.read.indexOf(header);
    return place < 0 ? [] : [{ header, cellOf: (cells) => cells[place] }];
  };
  const { source, copied, constants, status } = layout;
  const columns: Column[] = [
    ...copied.flatMap((field) => (field.type === 'reference' ? lookupColumns(read, layout, field) : plain(field.name))),
    ...constants.map(({ field, value }) => ({ header: field.name, cellOf: () => (value === CLEAR ? '' : value) })),
    ...(MARKS[source.name] ?? []).flatMap(plain),
    ...(status ? [{ header: 'Status', cellOf: status.of }] : []),
  ];
  if (source.name === 'Pricebook2')
    columns.push({ header: 'IsStandard', cellOf: ([id]) => String(id === read.standardBook) });

  const sortKey = ({ header }: Column): string => (/^(First|Last)?Name$/.test(header) ? ` ${header}` : header);
  return [...new Map(columns.map((column) => [column.header, column])).values()].sort((one, other) =>
    sortKey(one) < sortKey(other) ? -1 : 1,
  );
}

/** One for keys and one for each kind of name. A lookup that can name nothing in the dataset has none. */
function lookupColumns(read: ReadOrg, layout: Layout, field: Field): Column[] {
  const { subset, names, objects } = read;
  const place = layout.read.indexOf(field.name);
  const isKey = (id: string): boolean => subset.number(`SELECT ${HAS_ROW} FROM record WHERE id = ?`, id) === 1;
  const from = objects.filter((object) => field.referenceTo.includes(object));
  const namesPersons = field.referenceTo.includes('Contact') && subset.number('SELECT 1 FROM person LIMIT 1') === 1;
  const named = namedColumnsOf(field).filter(
    ({ kind }) => kind.object !== 'Group' || names.values().some((each) => each.kind === kind),
  );
  const columns: Column[] = named.map(({ header, kind }) => ({
    header,
    cellOf({ [place]: id }) {
      const found = names.get(id);
      return found?.kind === kind ? found.name : '';
    },
  }));
  if (from.length > 0 || namesPersons)
    columns.push({
      header: field.name,
      // No step has the contact of a person account, unless the contacts are exported.
      from: from.length > 0 ? from : undefined,
      cellOf: ({ [place]: id }) => (id !== '' && isKey(id) ? id : ''),
    });
  return columns;
}
