import { dirname } from 'node:path';
import { isValue, matchKeyFor, mayMindCase } from '../../mapping/matchKey.js';
import type { BadCell } from '../../mapping/values/badCell.js';
import { SuspectCell } from '../../mapping/values/suspects.js';
import { hashText, mixBits, SECOND_SEED } from '../../model/hash.js';
import { onceAccepted } from '../../rows/current/suspects.js';
import { contentKeyOf, holdsFile } from '../../rows/rounds/attachments.js';
import type { Column, StepRows } from '../../rows/stepRows.js';
import { shownText } from '../../source/typedCell.js';

/** How far up a hierarchy, or round a circle of lookups, a row's hash looks. */
const MOST_GENERATIONS = 16;

/** What the org evens out makes no other row. */
const AS_STORED: Record<string, ((value: string) => string) | undefined> = {
  email: (value) => value.toLowerCase(),
  multipicklist: (value) => value.split(';').sort().join(';'),
};

/** Two numbers for each row. `isNew` marks the rows that would make a record. */
export type RowHashes = { hashes: Int32Array; isNew: Uint8Array };

/** For one column, 1 + the row of `parent` that each row names. */
type Link = { seed: number; parent: StepRows; rows: Uint32Array };
type Table = RowHashes & { own: Int32Array; links: Link[] };

/**
 * Knows each row by what it sends, field by field, so that neither the order of columns nor the spelling of values
 * counts. A lookup to a row of the plan counts as that row. These hashes are stored: changing them needs a new format.
 */
export async function hashRows(steps: StepRows[]): Promise<RowHashes[]> {
  const tables = new Map<StepRows, Table>();
  const needed = new Set(steps);
  for (const rows of needed) {
    tables.set(rows, await hashOwnValues(rows));
    for (const { parent } of tables.get(rows)?.links ?? []) needed.add(parent);
  }
  for (let generation = 0; generation < MOST_GENERATIONS && addParents(tables); generation++);
  return steps.map((rows) => tables.get(rows) as Table);
}

async function hashOwnValues(rows: StepRows): Promise<Table> {
  const [own, isNew] = [new Int32Array(rows.count * 2), new Uint8Array(rows.count)];
  const readers = await Promise.all(
    rows.columns.filter(({ usesClock }) => !usesClock).map(async (column) => readerOf(rows, column)),
  );
  // A value with the time in it is new each time, so the cells from which it is made stand for it.
  const clocked = rows.columns.flatMap(({ usesClock, field, shapedFrom = [] }) =>
    usesClock
      ? shapedFrom.map((place, order) => ({ place, seed: hashText(`${field.name.toLowerCase()} ${order}`) }))
      : [],
  );
  // eslint-disable-next-line @typescript-eslint/unbound-method -- a column's own function, not Object's method
  const valuesOf = readers.map(({ column }) => column.valueOf);
  const identity = readers.find(({ column }) => column === rows.identity);
  await rows.file.scan((cells, row) => {
    const key = identity?.column.valueOf(cells, row) ?? '';
    // A row that names its record is that record, whatever else it says.
    if (identity && isValue(key)) return addText(own, row, identity.seed, key);
    isNew[row] = 1;
    for (const { place, seed } of clocked) addText(own, row, seed, shownText(cells[place]).trim());
    for (let place = 0; place < readers.length; place++) {
      let value = valuesOf[place](cells, row);
      if (typeof value !== 'string') value = inNewRecord(value, readers[place].column, cells);
      if (typeof value !== 'string') isNew[row] = 0;
      if (!isValue(value)) continue;
      const { seed, textOf, linkTo } = readers[place];
      if (!linkTo?.(value, row)) addText(own, row, seed, textOf ? textOf(value) : value.trim());
    }
  }, rows.isKept);
  return { hashes: own, own, isNew, links: readers.flatMap(({ links }) => links) };
}

/** An amount's currency is judged only once it is known that its row has no record. */
const inNewRecord = (fault: BadCell, column: Column, cells: string[]): string | BadCell =>
  fault instanceof SuspectCell && fault.kind === 'uncheckedCurrency'
    ? (column.check?.(cells, null) ?? onceAccepted(fault, column, cells))
    : fault;

type Reader = {
  column: Column;
  seed: number;
  textOf?: (value: string) => string;
  links: Link[];
  /** False for a value that names no row of the plan. */
  linkTo?: (value: string, row: number) => boolean;
};

async function readerOf(rows: StepRows, column: Column): Promise<Reader> {
  const { field, lookup } = column;
  const seed = hashText([field.name, lookup?.object.name, lookup?.by.name].join().toLowerCase());
  const textOf = spellingOf(rows, column);
  if (lookup || column.parents.length === 0) return { column, seed, textOf, links: [] };

  const indexes = await Promise.all(column.parents.map(async ({ rows: parent, key }) => parent.indexBy(key)));
  const links = column.parents.map(({ rows: parent }) => ({ seed, parent, rows: new Uint32Array(rows.count) }));
  const linkTo = (value: string, row: number): boolean =>
    column.parents.some(
      ({ key }, place) => (links[place].rows[row] = indexes[place].last(key.match(value), false) + 1),
    );
  return { column, seed, textOf, links, linkTo };
}

function spellingOf({ step }: StepRows, { field, lookup }: Column): Reader['textOf'] {
  if (holdsFile(field)) return (path) => contentKeyOf(dirname(step.file), path);
  return lookup ? matchKeyFor(lookup.by, !lookup.by.caseSensitive && !mayMindCase(lookup.by)) : AS_STORED[field.type];
}

/** Hashes each row together with its parents' hashes so far. False once that changes nothing. */
function addParents(tables: Map<StepRows, Table>): boolean {
  const linked = [...tables.values()].filter(({ links }) => links.length > 0);
  const next = linked.map(({ own, links }) => {
    const hashes = own.slice();
    for (const { seed, parent, rows } of links) {
      const ofParent = (tables.get(parent) as Table).hashes;
      rows.forEach((link, row) => link > 0 && add(hashes, row, ofParent[link * 2 - 2] ^ seed, ofParent[link * 2 - 1]));
    }
    return hashes;
  });
  const hasChanged = linked.some(({ hashes }, place) => hashes.some((hash, at) => hash !== next[place][at]));
  linked.forEach((table, place) => (table.hashes = next[place]));
  return hasChanged;
}

const CARRIAGE_RETURN = 13;

function addText(hashes: Int32Array, row: number, seed: number, text: string): void {
  let one = seed;
  let other = seed ^ SECOND_SEED;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    // Saving a file again may change the line breaks inside its cells.
    if (code === CARRIAGE_RETURN) continue;
    one = Math.imul(((one << 13) | (one >>> 19)) ^ code, 0x9e3779b1);
    other = Math.imul(((other << 17) | (other >>> 15)) ^ code, 0x5bd1e995);
  }
  add(hashes, row, one, other);
}

/** A sum, so that the order of the fields does not count. */
function add(hashes: Int32Array, row: number, one: number, other: number): void {
  const high = mixBits(one ^ mixBits(other));
  hashes[row * 2] += high;
  hashes[row * 2 + 1] += mixBits(other + high);
}
