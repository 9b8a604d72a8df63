import { quoted } from '../../model/quoted.js';
import { type Field, isPolymorphic, sameName } from '../../salesforce/describe.js';
import { namedLike } from '../../salesforce/namespaces.js';
import type { Table } from '../columns/bindColumns.js';
import { type Binding, CLEAR } from '../columns/binding.js';
import { ColumnFault } from '../columns/columnFaults.js';
import type { ObjectFrom } from '../columns/layout.js';
import { columnIndex } from '../columns/mapping.js';
import { matchColumn } from '../columns/matchColumn.js';
import { objectsOf, resolveTarget, type Target } from '../columns/resolveTarget.js';
import { BadCell } from '../values/badCell.js';
import { cellText } from './cellText.js';
import { computed } from './computed.js';
import { messages } from './shapingMessages.js';

/** The lookup that `path` names, for a column whose rows each name their parent's object in the column `from`. */
export function openLookup(
  { header, object }: Table,
  path: string,
  from: string,
): (Target & { objectFrom: ObjectFrom }) | ColumnFault {
  const [match] = matchColumn(path, object);
  const place = columnIndex(header, from);
  if (place < 0) return new ColumnFault(() => messages.getMessage('fault.noObjectColumn', [quoted(from)]));
  if (!match?.parent || match.parent.object || sameName(match.parent.by, 'Id') || !isPolymorphic(match.field))
    return new ColumnFault(() => messages.getMessage('fault.notPolymorphic', [quoted(path)]));
  return { field: match.field, objectFrom: { place, by: match.parent.by, lookups: [] } };
}

/** Reads which of the lookup's objects a row names. */
export function objectReader(
  { step, header }: Table,
  field: Field,
  { place }: ObjectFrom,
): (cells: string[]) => string | undefined {
  const textOf = cellText(step, header, place);
  const objects = objectsOf(field);
  const known = new Map<string, string>();
  return (cells) => {
    const text = textOf(cells);
    if (known.has(text)) return known.get(text);
    const names = namedLike(sameName(text, 'Queue') ? 'Group' : text, objects, (name) => name);
    if (names.length === 1) known.set(text, names[0]);
    return known.get(text);
  };
}

/** Adds to `objectFrom` those of the objects that have its field. */
export async function addObjects(
  { object, schema }: Table,
  field: Field,
  objectFrom: ObjectFrom,
  names: Set<string>,
): Promise<void> {
  for (const name of names) {
    if (objectFrom.lookups.some((lookup) => lookup.object === name) || !(await schema.find(name))) continue;
    const target = await resolveTarget(`${name}:${field.relationshipName}.${objectFrom.by}`, object, schema);
    if (!(target instanceof ColumnFault) && target.lookup)
      objectFrom.lookups.push({ object: name, by: target.lookup.by.name });
  }
}

/** Makes one column into one for each object, each blank in the others' rows. `whole` keeps the rows of none. */
export function splitByObject(table: Table, objectFrom: ObjectFrom, whole: Binding, parts: Binding[]): Binding[] {
  const objectOf = objectReader(table, whole.field, objectFrom);
  const textOf = cellText(table.step, table.header, objectFrom.place);
  const found = new Set(objectFrom.lookups.map(({ object }) => object));
  const unknown = new BadCell(
    'INVALID_FIELD',
    messages.getMessage('reason.whichObject', [whole.field.name, objectFrom.by]),
  );
  const rest = computed((cells) => {
    const text = whole.check?.(cells) ?? whole.read(cells).trim();
    if (typeof text !== 'string' || text === '' || text === CLEAR) return text;
    return found.has(objectOf(cells) ?? '') ? '' : unknown.about(textOf(cells), table.header[objectFrom.place]);
  });
  const ofObject = (part: Binding): Binding => ({
    ...part,
    read: (cells) => (objectOf(cells) === part.lookup?.object.name ? part.read(cells) : ''),
  });
  return [{ ...whole, ...rest }, ...parts.map(ofObject)];
}
