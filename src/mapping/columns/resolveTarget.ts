import { unlessRefused } from '../../model/errors.js';
import { quoted } from '../../model/quoted.js';
import { type Field, isPolymorphic, type ObjectDescribe, type OrgSchema, sameName } from '../../salesforce/describe.js';
import { namedLike } from '../../salesforce/namespaces.js';
import type { Binding } from './binding.js';
import { ColumnFault, didYouMean, fault } from './columnFaults.js';
import { messages } from './columnMessages.js';
import { type ColumnMatch, matchColumn, matchFields, nearestColumns } from './matchColumn.js';

/** WhatId can point at hundreds of objects, too many to describe one by one. */
const FEW_OBJECTS = 4;

export type Target = Pick<Binding, 'field' | 'lookup'>;

/** The field that a column's name, or a mapping's target, stands for. */
export async function resolveTarget(
  name: string,
  object: ObjectDescribe,
  schema: OrgSchema,
): Promise<Target | ColumnFault> {
  const matches = matchColumn(name, object);
  const fields = matches.map(({ field }) => field);
  if (matches.length !== 1) return notOneField(name, object, fields);
  const [{ field, parent }] = matches;
  if (!parent || (sameName(parent.by, 'Id') && !parent.object)) return { field };

  const parentObject = await parentOf(field, parent, schema);
  if (parentObject instanceof ColumnFault) return parentObject;
  const keys = matchFields(parent.by, parentObject);
  if (keys.length !== 1) return notOneField(parent.by, parentObject, keys);
  const [by] = keys;
  if (by.type === 'id') return { field };
  if (by.filterable === false)
    return new ColumnFault(() => messages.getMessage('fault.notSearchable', [parentObject.name, by.name]), true);
  const orQueue =
    !parent.object && field.name === 'OwnerId' && by.name === 'Name' && objectsOf(field).includes('Group');
  return { field, lookup: { object: parentObject, by, ...(orQueue && { orQueue }) } };
}

function notOneField(name: string, object: ObjectDescribe, fields: Field[]): ColumnFault {
  return new ColumnFault(() =>
    fields.length === 0
      ? messages.getMessage('fault.unknown', [object.name, quoted(name), didYouMean(nearestColumns(name, object))])
      : messages.getMessage('fault.ambiguous', [fields.map((field) => field.name).join(' or ')]),
  );
}

/** An owner that is polymorphic may be a queue, even where the describe names only User. */
export const objectsOf = (field: Field): string[] =>
  field.name === 'OwnerId' && isPolymorphic(field) && field.referenceTo.length === 1
    ? [...field.referenceTo, 'Group']
    : field.referenceTo;

async function parentOf(
  field: Field,
  { object, by }: NonNullable<ColumnMatch['parent']>,
  schema: OrgSchema,
): Promise<ObjectDescribe | ColumnFault> {
  const { referenceTo, relationshipName } = field;
  let names = object ? namedLike(object, objectsOf(field), (name) => name) : referenceTo;
  if (names.length > 1 && relationshipName === 'Owner' && names.includes('User')) names = ['User'];
  if (names.length === 1) return schema.describe(names[0]);
  if (names.length > 1 && names.length <= FEW_OBJECTS) {
    const parents = await Promise.all(names.map((name) => schema.find(name)));
    const having = parents.filter((parent) => parent && matchFields(by, parent).length > 0);
    if (having.length === 1 && having[0]) return having[0];
  }
  const choices = referenceTo.slice(0, FEW_OBJECTS).map((name) => quoted(`${name}:${relationshipName}.${by}`));
  return fault('fault.whichObject', [choices.join(' or ')]);
}

/** The objects whose Ids a field takes, if the key prefix of every one is known. */
export async function idsTakenBy(field: Field, object: ObjectDescribe, schema: OrgSchema): Promise<Binding['idsOf']> {
  if (isPolymorphic(field) && field.referenceTo.length === 1) return undefined;
  const names = field.type === 'id' ? [object.name] : field.referenceTo;
  const known =
    names.length <= FEW_OBJECTS
      ? await Promise.all(names.map((name) => schema.find(name)))
      : await unlessRefused(schema.objects());
  const idsOf = names.flatMap((name) => {
    const keyPrefix = known?.find((each) => each?.name === name)?.keyPrefix;
    return keyPrefix ? [{ name, keyPrefix }] : [];
  });
  return idsOf.length > 0 && idsOf.length === names.length ? idsOf : undefined;
}
