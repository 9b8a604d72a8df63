import { isValue } from '../mapping/matchKey.js';
import { quoted } from '../model/quoted.js';
import type { Field } from '../salesforce/describe.js';
import { bare, type DraftColumn, type DraftStep, isFilled, isStated, lookupPath } from './draftStep.js';

/** `column` of `child` may fill `field` by naming rows of `parent` by their `key`. */
export type Link = { child: DraftStep; column: DraftColumn; field: Field; parent: DraftStep; key: DraftColumn };

/** Of a column's sampled values, the share that must be keys of its parents. The rest are taken for orphans. */
export const LEAST_SHARE = 0.5;

/** The links that the columns' names allow, to each of `keys`. */
export function linksTo(child: DraftStep, parent: DraftStep, keys: DraftColumn[]): Link[] {
  const lookups = child.object.fields.filter(
    ({ createable, referenceTo }) => createable && referenceTo.includes(parent.object.name),
  );
  const unfilled = lookups.filter((field) => !child.columns.some((column) => column.field === field));
  const parentNames = child === parent ? ['parent', 'manager'] : [parent.object.name, parent.object.label];
  return child.columns.flatMap((column) => {
    if (isStated(child, column)) return [];
    const fields = column.field
      ? lookups.filter((field) => field.name === column.target)
      : fieldsNamedBy(column, unfilled, parentNames);
    const others = keys.filter((key) => key !== column);
    const [ways, ends] =
      fields.length > 0 ? [fields, others] : [unfilled, others.filter((key) => repeatsKey(column, key))];
    return ways.flatMap((field) => ends.map((key) => ({ child, column, field, parent, key })));
  });
}

const KEY_NAME = /(?:\b|_)(?:no|nr|num|number|id|key|code|ref)\.?$|#$/i;

const isNamedAsKey = ({ name }: DraftColumn): boolean => KEY_NAME.test(name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));

/** How strongly its name says that `key` is the one which the column means. */
export const keyRank = ({ column, key }: Link): number =>
  bare(column.name) === bare(key.name) ? 2 : Number(key.field !== undefined || isNamedAsKey(key));

/** As "Parent No" is, which holds the keys of other rows. "Account Plan No" in a file of account plans is not. */
export function isNamedAsLookup(column: DraftColumn, { object }: DraftStep, parents: DraftStep[]): boolean {
  const own = { ...column, name: object.label };
  const lookups = object.fields.filter(
    ({ createable, referenceTo }) => createable && parents.some((parent) => referenceTo.includes(parent.object.name)),
  );
  return fieldsNamedBy(column, lookups, []).some((field) => fieldsNamedBy(own, [field], []).length === 0);
}

const isDistinct = ({ values }: DraftColumn): boolean =>
  new Set(values.filter(isValue)).size === values.filter(isValue).length;

/**
 * An old system names the parent's key alike in both files, as with "Customer No". Where no value repeats, the column
 * may as well be the child's own key.
 */
const repeatsKey = (column: DraftColumn, key: DraftColumn): boolean =>
  !column.field &&
  bare(column.name) === bare(key.name) &&
  isNamedAsKey(key) &&
  isFilled(key) &&
  isDistinct(key) &&
  !isDistinct(column);

/** Values alone prove nothing, since keys such as 1, 2, 3 are in every file: the name must speak of the lookup too. */
function fieldsNamedBy({ name }: DraftColumn, fields: Field[], parentNames: string[]): Field[] {
  const speaksOf = (names: string[]): boolean =>
    names.some((each) => bare(each) !== '' && bare(name).includes(bare(each)));
  const named = fields.filter(({ relationshipName, label }) =>
    speaksOf([relationshipName ?? '', label.replace(/ ID$/i, '')]),
  );
  return named.length === 0 && speaksOf(parentNames) ? fields : named;
}

export function adopt(links: Link[]): void {
  for (const { parent, key } of links)
    if (!parent.step.key) parent.infer({ key: key.name }, 'key.oldSystem', quoted(key.name));
  const [{ child, column, field }] = links;
  column.field = field;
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

/** For a key that is a field of the parent: a step has one `key`, but a lookup by a field needs none. */
export function adoptAsPath({ child, column, field, parent, key }: Link): void {
  const path = lookupPath(field, parent.object.name, key.target as string);
  column.field = field;
  child.infer({ columns: { [column.name]: path } }, 'column.mapped', quoted(column.name), path);
}
