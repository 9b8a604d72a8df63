import { dirname } from 'node:path';
import { type DraftColumn, type DraftStep, isStated, lookupPath, skipping } from '../../draft/draftStep.js';
import { adopt, type Link } from '../../draft/links.js';
import { isValue } from '../../mapping/matchKey.js';
import { detached } from '../../model/detached.js';
import { isWellFormedId } from '../../model/ids.js';
import type { ColumnDetails } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { type Field, sameName } from '../../salesforce/describe.js';
import type { Conversion } from '../conversion.js';
import { parentsOf } from './fields.js';
import type { FileStep } from './fileStep.js';
import type { Entry } from './script.js';

/** All of the file's steps, and its entries, of which the read-only ones have no step. */
type Others = { steps: FileStep[]; entries: Entry[] };

/** One lookup of a step, and the columns that could fill it. */
type Lookup = { child: FileStep; field: Field; columns: DraftColumn[] };

/** SFDMU writes a lookup as another org's Id, and beside it as the parent's key. This keeps one column for each. */
export async function settleLookups(child: FileStep, others: Others, conversion: Conversion): Promise<void> {
  const { draft } = child;
  for (const field of draft.object.fields.filter(({ type }) => type === 'reference')) {
    const columns = draft.columns.filter(
      (column) =>
        !isStated(draft, column) &&
        (column.field === field || column.name.toLowerCase().startsWith(`${field.relationshipName}.`.toLowerCase())),
    );
    if (columns.length === 0) continue;
    const names = columns.map(({ name }) => name);
    draft.state(skipping(names));
    if (!child.fields.includes(field)) conversion.tellOf(names, draft.name, 'files.unselected');
    else if (field.createable || field.updateable) await settle({ child, field, columns }, others, conversion);
  }
}

async function settle(lookup: Lookup, { steps, entries }: Others, conversion: Conversion): Promise<void> {
  const { child, field, columns } = lookup;
  const { draft, entry, tables } = child;

  const values = new Map<DraftColumn, Set<string>>();
  for (const column of columns) values.set(column, await valuesIn(draft, column));
  const filled = columns.filter((column) => values.get(column)?.size);
  const mapped = columns.find(({ name }) => tables.has(name.toLowerCase()));
  if (mapped) return conversion.refuse('ValueMapping.csv', 'lookupValues', `${entry.object}.${mapped.name}`);

  // A column that is blank where another is not would save those rows without their parent.
  const whole = filled.length > 1 ? await wholeColumns(draft, filled) : filled;
  const parents = steps.filter(
    (step) => step.entry.set <= entry.set && parentsOf(field, entry).includes(step.draft.object.name),
  );
  const isId = (column: DraftColumn): boolean => sameName(column.target ?? '', field.name);
  // A column may be there only as a part of the child's key, and need not tell the parents apart.
  const parentKeys = entries
    .filter(({ set, object }) => set === entry.set && parentsOf(field, entry).some((name) => sameName(name, object)))
    .map(({ keys }) => keys.externalId?.trim() ?? 'Name');
  const rank = (column: DraftColumn): number =>
    isId(column) ? 2 : Number(parentKeys.some((key) => sameName(key, parentFieldOf(column))));
  for (const column of whole.toSorted((one, other) => rank(other) - rank(one))) {
    const own = values.get(column) as Set<string>;
    const joined = /\.(\$\$.*)/.exec(column.name)?.[1];
    if (joined && field.name === 'RecordTypeId') {
      const table = Object.fromEntries([...own].map((value) => [value, recordTypeName(value)]));
      return draft.state({ [column.name]: { field: 'RecordType.DeveloperName', values: table } });
    }
    if (joined ?? isId(column)) {
      // Each set with files of its own can make up the same Ids.
      const isMadeUp = !joined && ![...own].every(isWellFormedId);
      const known = parents.filter((parent) => !isMadeUp || folderOf(parent) === folderOf(child));
      const links = await linksFor({ child: draft, column, field }, joined ?? 'Id', own, known);
      if (links) return adopt(links);
    } else {
      const path = pathOf(column, lookup, parents);
      if (path) return draft.state({ [column.name]: path });
    }
  }

  const names = filled.map(({ name }) => quoted(name)).join(', ');
  const blank = columns.find(({ target }) => target);
  if (filled.length === 0 && blank) draft.state({ [blank.name]: blank.target as string });
  else if (filled.every(isId) && parents.length === 0)
    conversion.tellOf(
      filled.map(({ name }) => name),
      draft.name,
      'look.foreignIds',
    );
  else if (filled.length > 0) conversion.refuse(entry.place, 'lookup', `${draft.object.name}.${field.name}`, names);
}

const folderOf = ({ draft }: FileStep): string => dirname(draft.step.file ?? '');
const parentFieldOf = ({ name }: DraftColumn): string => name.replace(/^\w+\./, '');

/** A column such as Account.Name has the parent's value as in its file, which the parent's step may move or translate. */
function pathOf(
  column: DraftColumn,
  { child, field }: Lookup,
  parents: FileStep[],
): string | ColumnDetails | undefined {
  const by = parentFieldOf(column);
  for (const { draft, entry, tables } of parents) {
    const own = draft.columns.find(({ name }) => sameName(name, by));
    if (entry.set !== child.entry.set || !own?.field || !draft.step.columns?.[own.name]) continue;
    const path = lookupPath(field, draft.object.name, own.field.name);
    // A blank lookup has no parent, whatever becomes of the parents' blanks.
    const values = Object.entries(tables.get(by.toLowerCase())?.values ?? {}).filter(([raw]) => isValue(raw));
    if (values.length > 0) return { field: path, values: Object.fromEntries(values), keepOthers: true };
    if (!sameName(own.field.name, by)) return path;
  }
  const pin = child.entry.pins.get(field.name.toLowerCase());
  if (pin) return lookupPath(field, pin, by);
  // Owner.Name finds a queue too, and User:Owner.Name does not.
  return sameName(column.target ?? '', `User:${column.name}`) ? column.name : column.target;
}

/** Links to the steps whose column `keyName` holds the `wanted` values, if between them they hold all, each in one object. */
async function linksFor(
  from: Omit<Link, 'parent' | 'key'>,
  keyName: string,
  wanted: Set<string>,
  parents: FileStep[],
): Promise<Link[] | undefined> {
  const objectOf = new Map<string, string>();
  let isAmbiguous = false;
  const links: Link[] = [];
  for (const { draft: parent } of parents) {
    const key = parent.columns.find(({ name }) => sameName(name, keyName));
    // A step has one key.
    if (!key || (parent.step.key ?? key.name) !== key.name) continue;
    const before = objectOf.size;
    await parent.read((cells) => {
      const value = cells[key.place].trim();
      if (objectOf.has(value)) isAmbiguous ||= objectOf.get(value) !== parent.object.name;
      else if (wanted.has(value)) objectOf.set(detached(value), parent.object.name);
    });
    if (objectOf.size > before) links.push({ ...from, parent, key });
  }
  return objectOf.size === wanted.size && !isAmbiguous ? links : undefined;
}

const valueAt = ({ step }: DraftStep, cells: string[], { place }: DraftColumn): string | undefined => {
  const value = cells[place].trim();
  return isValue(value) && !step.nullTokens?.includes(value) ? value : undefined;
};

async function valuesIn(draft: DraftStep, column: DraftColumn): Promise<Set<string>> {
  const values = new Set<string>();
  await draft.read((cells) => {
    const value = valueAt(draft, cells, column);
    if (value && !values.has(value)) values.add(detached(value));
  });
  return values;
}

async function wholeColumns(draft: DraftStep, columns: DraftColumn[]): Promise<DraftColumn[]> {
  const whole = new Set(columns);
  await draft.read((cells) => {
    const blanks = columns.filter((column) => !valueAt(draft, cells, column));
    if (blanks.length < columns.length) for (const column of blanks) whole.delete(column);
  });
  return [...whole];
}

/** From DeveloperName;NamespacePrefix;SobjectType, in which a blank namespace is left out. */
function recordTypeName(joined: string): string {
  const [name, ...rest] = joined.split(';');
  return rest.length > 1 && rest[0] ? `${rest[0]}.${name}` : name;
}
