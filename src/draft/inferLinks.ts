import { isValue } from '../mapping/matchKey.js';
import type { Field } from '../salesforce/describe.js';
import { looksLikeId, shortId } from '../model/ids.js';
import { detached } from '../model/detached.js';
import { quoted } from '../model/quoted.js';
import { isDelete } from '../model/plan.js';
import { bare, type DraftColumn, type DraftStep } from './draftStep.js';
import { idColumnOf } from './inferOperation.js';

/** `column` of `child` may fill `field` by naming rows of `parent` by their `key`. */
type Link = { child: DraftStep; column: DraftColumn; field: Field; parent: DraftStep; key: DraftColumn };

/** Of a column's sampled values, the share that must be keys of its parents. The rest are taken for orphans. */
const LEAST_SHARE = 0.5;

const keyText = (value: string): string => (looksLikeId(value) ? shortId(value) : value);
const valuesOf = ({ values }: DraftColumn): string[] => values.filter(isValue).map(keyText);

/** Finds the columns that name rows of the files by an old system's key, or by the Ids of the org that they came from. */
export async function inferLinks(drafts: DraftStep[]): Promise<void> {
  const saving = drafts.filter(({ step }) => !isDelete(step.operation ?? 'insert') && !step.mapping);
  const exported = saving.filter(hasForeignIds);
  for (const draft of exported) {
    const { name } = idColumnOf(draft) as DraftColumn;
    draft.infer({ key: name }, 'key.exportedIds', quoted(name));
  }

  const links = saving.flatMap((child) => saving.flatMap((parent) => possibleLinks(child, parent)));
  const found = new Map<DraftColumn, Set<string>>();
  for (const [parent, toParent] of Map.groupBy(links, (link) => link.parent)) await findKeys(parent, toParent, found);
  const hits = (column: DraftColumn, some: Link[]): number =>
    valuesOf(column).filter((value) => some.some(({ key }) => found.get(key)?.has(value))).length;

  for (const [column, ofColumn] of Map.groupBy(links, (link) => link.column)) {
    // A step has one key, so an earlier link may have chosen it.
    const open = ofColumn.filter(({ parent, key }) => (parent.step.key ?? key.name) === key.name);
    const best = open.filter((link) => hits(column, [link]) > 0).sort((a, b) => hits(column, [b]) - hits(column, [a]));
    const chosen = best.filter((link) => link === best.find(({ parent }) => parent === link.parent));
    const isClear = best.every(({ field }) => field === best[0].field);
    if (chosen.length > 0 && isClear && hits(column, chosen) >= valuesOf(column).length * LEAST_SHARE) adopt(chosen);
  }
  for (const draft of exported) warnOfForeignIds(draft);
}

const hasForeignIds = (draft: DraftStep): boolean =>
  draft.step.operation !== 'update' && bare(draft.step.externalId ?? '') !== 'id' && idColumnOf(draft) !== undefined;

function possibleLinks(child: DraftStep, parent: DraftStep): Link[] {
  const keys = parent.columns.filter((key) => {
    const values = valuesOf(key);
    const mayBeKey = parent.step.key ? key.name === parent.step.key : !key.field || key.field.externalId;
    return mayBeKey && values.length > 0 && new Set(values).size > values.length * LEAST_SHARE;
  });
  const lookups = child.object.fields.filter(
    ({ createable, referenceTo }) => createable && referenceTo.includes(parent.object.name),
  );
  const unfilled = lookups.filter((field) => !child.columns.some((column) => column.field === field));
  return child.columns.flatMap((column) =>
    keys.flatMap((key) => {
      const fields = column.field
        ? lookups.filter((field) => field.name === column.target)
        : fieldsNamedBy(
            column,
            unfilled,
            child === parent ? ['parent', 'manager'] : [parent.object.name, parent.object.label],
          );
      return key === column ? [] : fields.map((field) => ({ child, column, field, parent, key }));
    }),
  );
}

/** Values alone prove nothing, since keys such as 1, 2, 3 are in every file: the name must speak of the lookup too. */
function fieldsNamedBy({ name }: DraftColumn, fields: Field[], parentNames: string[]): Field[] {
  const speaksOf = (names: string[]): boolean =>
    names.some((each) => bare(each) !== '' && bare(name).includes(bare(each)));
  const named = fields.filter(({ relationshipName, label }) =>
    speaksOf([relationshipName ?? '', label.replace(/ ID$/i, '')]),
  );
  return named.length === 0 && speaksOf(parentNames) ? fields : named;
}

/** Reads the parent's whole file, and keeps only the keys that its children's samples name. */
async function findKeys(parent: DraftStep, links: Link[], found: Map<DraftColumn, Set<string>>): Promise<void> {
  const wanted = new Set(links.flatMap(({ column }) => valuesOf(column)));
  const keys = [...new Set(links.map(({ key }) => key))];
  for (const key of keys) found.set(key, new Set());
  await parent.file.read((cells) => {
    for (const key of keys) {
      const value = keyText(cells[key.place].trim());
      if (wanted.has(value)) found.get(key)?.add(detached(value));
    }
  });
}

function adopt(links: Link[]): void {
  for (const { parent, key } of links)
    if (!parent.step.key) parent.infer({ key: key.name }, 'key.oldSystem', quoted(key.name));
  const [{ child, column, field }] = links;
  const steps = links.map(({ parent }) => parent.name);
  const target = { field: field.name, from: steps.length > 1 ? steps : steps[0] };
  child.infer(
    { columns: { [column.name]: target } },
    'column.linked',
    quoted(column.name),
    field.name,
    steps.join(', '),
  );
}

function warnOfForeignIds(draft: DraftStep): void {
  const unlinked = draft.columns.filter(
    ({ name, field, target, values }) =>
      field?.type === 'reference' &&
      field.createable &&
      target === field.name &&
      values.some(isValue) &&
      !draft.step.columns?.[name],
  );
  if (unlinked.length > 0) draft.infer({}, 'look.foreignIds', unlinked.map(({ name }) => quoted(name)).join(', '));
}
