import type { Operation } from '../../model/plan.js';
import { type Field, nearestNames, type ObjectDescribe, sameName } from '../../salesforce/describe.js';
import { differsByNamespace, namedLike } from '../../salesforce/namespaces.js';

export type ColumnMatch = {
  field: Field;
  /** For a lookup such as Lead:Who.Email: the parent's object, if the name states it, and its field as typed. */
  parent?: { object?: string; by: string };
};

const LOOKUP_FORMS = [
  // The Bulk API's: Account.Name, Lead:Who.Email.
  /^(?:(?<object>\w+)\s*:\s*)?(?<relationship>\w+)\s*\.\s*(?<by>[^.]+)$/,
  // Data Loader's: Account:Key__c, Who:Contact-Email.
  /^(?<relationship>\w+)\s*:\s*(?:(?<object>\w+)-)?(?<by>[^.:]+)$/,
];

const MOST_NEAR = 3;

const squeezed = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_\p{Cf}-]/gu, '');

// Finding the header tries every cell of the first rows, and an object can have 800 fields.
const indexes = new WeakMap<ObjectDescribe, Map<string, Array<{ field: Field }>>>();

function fieldsLike(name: string, object: ObjectDescribe): Field[] {
  const index =
    indexes.get(object) ??
    Map.groupBy(
      object.fields.flatMap((field) => [field.name, field.label].map((text) => ({ field, text }))),
      ({ text }) => squeezed(text),
    );
  indexes.set(object, index);
  return [...new Set(index.get(squeezed(name))?.map(({ field }) => field))];
}

/** The fields with this API name; failing that, this label; failing that, either but for spaces and underscores, or a namespace. */
export function matchFields(name: string, object: ObjectDescribe, anyNamespace = true): Field[] {
  const like = fieldsLike(name, object);
  if (like.length === 0 && anyNamespace && name.includes('__'))
    return object.fields.filter((field) => differsByNamespace(field.name, name));
  const named = like.filter((field) => sameName(field.name, name));
  const labelled = like.filter((field) => sameName(field.label, name));
  return [named, labelled].find((fields) => fields.length > 0) ?? like;
}

/** What a column's name can mean: nothing if it is unknown, several things if it is ambiguous. */
export function matchColumn(name: string, object: ObjectDescribe, anyNamespace = true): ColumnMatch[] {
  const fields = matchFields(name, object, anyNamespace);
  if (fields.length > 0) return fields.map((field) => ({ field }));
  const path = LOOKUP_FORMS.map((form) => form.exec(name)?.groups).find(Boolean);
  if (!path) return [];
  const lookups = object.fields.filter((field) => field.type === 'reference');
  return namedLike(path.relationship, lookups, (field) => field.relationshipName ?? '')
    .filter((field) => anyNamespace || sameName(field.relationshipName ?? '', path.relationship))
    .map((field) => ({ field, parent: { object: path.object, by: path.by } }));
}

/** The lookup that a path such as Account.Name starts with. */
export const lookupNamed = ({ fields }: ObjectDescribe, relationship: string): Field | undefined =>
  fields.find(({ relationshipName }) => sameName(relationshipName ?? '', relationship));

export const isWritable = (field: Field, operation: Operation): boolean =>
  (field.createable && operation !== 'update') || (field.updateable && operation !== 'insert');

/** Names that match, and are close to one that does not. */
export function nearestColumns(name: string, object: ObjectDescribe): string[] {
  const [, by = 'Name'] = /[.:](\w+)$/.exec(name) ?? [];
  const meanings = new Map<string, string>();
  for (const field of object.fields) {
    meanings.set(field.label, field.name).set(field.name, field.name);
    const path = `${field.relationshipName}.${by}`;
    if (field.relationshipName) meanings.set(path, path);
  }
  const near = nearestNames(name, [...meanings.keys()])
    .map((each) => meanings.get(each) ?? each)
    // "Contact No" is two letters from the label of Id, and is an old system's key.
    .filter((each) => each !== 'Id' || /id/i.test(name));
  return [...new Set([...fieldsEndingLike(name, object), ...near])].slice(0, MOST_NEAR);
}

const wordsOf = (text: string): string =>
  ` ${text
    .replace(/__c$/, '')
    .replace(/(?<=\p{Ll})(?=\p{Lu})|[^\p{L}\p{N}]+/gu, ' ')
    .trim()
    .toLowerCase()}`;

/** BillingCity for "City", and Name for "Deal name". A word that ends many fields' names points at none. */
function fieldsEndingLike(name: string, object: ObjectDescribe): string[] {
  if (/[.:]/.test(name)) return [];
  const words = wordsOf(name);
  const fields = object.fields.filter(
    (field) => field.createable && (wordsOf(field.name).endsWith(words) || words.endsWith(wordsOf(field.name))),
  );
  return fields.length <= MOST_NEAR ? fields.map((field) => field.name) : [];
}
