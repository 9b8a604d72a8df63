import { holdsFor } from '../../mapping/comparing/holds.js';
import { type PairedColumn, pairByValues } from '../../mapping/comparing/pairByValues.js';
import { searchKeyFor } from '../../mapping/comparing/sameValue.js';
import { whyUncompared } from '../../mapping/comparing/uncompared.js';
import { unlessRefused } from '../../model/errors.js';
import { shortId } from '../../model/ids.js';
import { isPolymorphic } from '../../salesforce/describe.js';
import { fetchRecords } from '../../salesforce/query/fetchRecords.js';
import { recordsWhere } from '../../salesforce/query/recordsWhere.js';
import { soqlText, soqlTime } from '../../salesforce/query.js';
import type { TransportHost } from '../transport.js';
import { type Call, columnsOf } from './call.js';

/** Lines whose replies were lost, all of one step. `from` and `to` bound when the org can have saved them. */
export type Search = {
  step: number;
  call: Call;
  from: number;
  to: number;
  /** Ids that other calls have answered with, and that the run may not have stored yet. */
  made: Set<string>;
};

/** What the org shows of one line. With `isNew` the user made its record in that time, and no known row did. */
export type Trace =
  | { kind: 'saved'; id: string; isNew: boolean; orgTime: number }
  /** The record that it names exists. With `isTouched` it has been saved since, and may be the line's work. */
  | { kind: 'record'; isTouched: boolean; isNew: boolean }
  | { kind: 'none' };

export type Traces = {
  lines: Trace[];
  /** The user has made records in that time which no line is known to have made. */
  hasUnexplained: boolean;
  /** The org shows deleted records too. */
  showsDeleted: boolean;
  /** The lines' key cannot be given to two records. */
  isKeyUnique: boolean;
};

/** A record that is read has these, and then the columns that can be compared. */
const STAMPS = ['Id', 'CreatedDate', 'LastModifiedDate', 'LastModifiedById'];

/** Looks in the org for the lines' work: by their keys, and else by creator, time and values. */
export async function findTraces(host: TransportHost, search: Search, userId: string): Promise<Traces> {
  const { call, from, to } = search;
  const { columns, fields } = await readingOf(host, call);
  const keyColumn = call.operation === 'insert' ? -1 : call.header.indexOf(call.externalId ?? 'Id');
  const key = { ...columns[keyColumn], column: keyColumn };
  // In this order, so that a record which lands between the two queries is known to be new.
  const named = await namedRecords(host, call, fields, key);
  const { unexplained, contested, showsDeleted } = await newRecords(host, search, userId, fields);
  const recordsOf = byKey(key, new Map([...named, ...unexplained]).values());

  const touchedAt = ([, , stamp, by]: string[]): number | undefined =>
    shortId(by) === shortId(userId) && Date.parse(stamp) >= from && Date.parse(stamp) <= to
      ? Date.parse(stamp)
      : undefined;
  // A line that names its record by Id has not made it.
  const claim = ([id]: string[], isNamed = false): boolean => unexplained.delete(id) && !isNamed;
  const saved = (record: string[], isNew: boolean): Trace => ({
    kind: 'saved',
    id: record[0],
    isNew,
    orgTime: touchedAt(record) ?? Date.parse(record[1]),
  });
  const checks = columns.map(({ field, place }) => ({ place, holds: holdsFor(field) }));
  /** For each value that a line has beside its key, whether the record holds it, if that can be told. */
  const heldOf = (values: string[], record: string[]): Array<boolean | undefined> =>
    checks.flatMap(({ place, holds }, at) =>
      values[at] === '' || at === keyColumn ? [] : place === undefined ? undefined : holds(values[at], record[place]),
    );

  const lines = call.lines.map((values): Trace => {
    const [record, rival] = values[keyColumn] ? recordsOf(values[keyColumn]) : [];
    if (!record) return { kind: 'none' };
    const held = heldOf(values, record);
    const isOwn = touchedAt(record) !== undefined;
    if (isOwn && !rival && held.every(Boolean)) return saved(record, claim(record, call.externalId === 'Id'));
    // Automation that runs as another user may have saved it again.
    const isTouched = isOwn
      ? held.some((isHeld) => isHeld !== false)
      : Date.parse(record[2]) >= from && held.every(Boolean);
    return { kind: 'record', isTouched, isNew: unexplained.has(record[0]) };
  });
  const keyless = [...call.lines.keys()].filter((line) => !call.lines[line][keyColumn]);
  const sent = keyless.map((line) => call.lines[line]);
  const anyButId = columns.map((column) => (column.field.type === 'id' ? { field: column.field } : column));
  for (const [place, record] of pairByValues(anyButId, sent, unexplained.values()))
    lines[keyless[place]] = saved(record, claim(record));

  const { unique = false } = columns[keyColumn]?.field ?? {};
  return { lines, hasUnexplained: unexplained.size + contested > 0, showsDeleted, isKeyUnique: unique };
}

/** No query shows the external Id of a polymorphic parent. */
async function readingOf(
  { schema }: TransportHost,
  call: Call,
): Promise<{ columns: PairedColumn[]; fields: string[] }> {
  const fields = [...STAMPS];
  const columns = (await columnsOf(schema, call)).map(({ field, byExternalId: parent }, column): PairedColumn => {
    if (parent ? isPolymorphic(field) : whyUncompared(field)) return { field };
    const name = call.header[column];
    return { field: parent?.by ?? field, place: fields.includes(name) ? fields.indexOf(name) : fields.push(name) - 1 };
  });
  return { columns, fields };
}

/** Deleted ones count, since a line may have made them all the same. */
async function newRecords(
  host: TransportHost,
  { step, call: { object, operation, header, lines }, from, to, made }: Search,
  userId: string,
  fields: string[],
): Promise<{ unexplained: Map<string, string[]>; contested: number; showsDeleted: boolean }> {
  const unexplained = new Map<string, string[]>();
  if (operation === 'update') return { unexplained, contested: 0, showsDeleted: true };
  const where = `CreatedById = ${soqlText(userId)} AND CreatedDate >= ${soqlTime(from)} AND CreatedDate <= ${soqlTime(to)}`;
  const sentTo = (field: string): string[] => lines.flatMap((values) => values[header.indexOf(field)] ?? []);
  const read = async (allRows: boolean): Promise<boolean> => {
    await recordsWhere(host, { object, fields, where, sentTo, count: 0, allRows }, (record) => {
      if (!made.has(record[0])) unexplained.set(record[0], record);
    });
    return allRows;
  };
  const showsDeleted = (await unlessRefused(read(true))) ?? (await read(false));
  const ahead = host.client.clockAheadMs;
  const createdAt = new Map([...unexplained].map(([id, [, stamp]]) => [id, Date.parse(stamp) - ahead]));
  const makers = host.makersOf({ step, object }, createdAt);
  for (const id of makers.keys()) unexplained.delete(id);
  return { unexplained, contested: [...makers.values()].filter((maker) => maker !== 'savedRow').length, showsDeleted };
}

/** The records that the lines name by their keys, by Id. */
async function namedRecords(
  host: TransportHost,
  { object, lines }: Call,
  fields: string[],
  { field: by, place, column }: PairedColumn & { column: number },
): Promise<Map<string, string[]>> {
  const records = new Map<string, string[]>();
  if (place === undefined) return records;
  const keys = lines.map((values) => values[column]).filter((key) => key !== '');
  const request = { object, by, fields, count: keys.length, values: () => keys };
  await fetchRecords(host, request, (record) => records.set(record[0], record));
  return records;
}

function byKey({ field, place }: PairedColumn, records: Iterable<string[]>): (key: string) => string[][] {
  if (place === undefined) return () => [];
  const keyOf = searchKeyFor(field);
  const groups = Map.groupBy(records, (record) => keyOf(record[place]));
  return (key) => groups.get(keyOf(key)) ?? [];
}
