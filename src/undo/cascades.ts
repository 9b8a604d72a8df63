import { unlessRefused } from '../model/errors.js';
import { SYSTEM_CHILD } from '../rows/cascade.js';
import {
  type ChildRelationship,
  type Field,
  fieldNamed,
  type ObjectDescribe,
  type OrgSchema,
} from '../salesforce/describe.js';

/** The objects whose records may go to the Recycle Bin with those of `names`, and come back with them. These too. */
export async function goingWith(schema: OrgSchema, names: string[]): Promise<ObjectDescribe[]> {
  const objects: ObjectDescribe[] = [];
  const due = new Set(names);
  for (const name of due) {
    const object = await schema.find(name);
    if (!object) continue;
    objects.push(object);
    for (const { childSObject, cascadeDelete } of object.childRelationships)
      if (cascadeDelete && !SYSTEM_CHILD.test(childSObject)) due.add(childSObject);
    await schema.fetchAhead([...due]);
  }
  return objects;
}

/** The lookups of those relationships whose children can be asked for, and would be missed. */
export async function childLookupsOf(
  schema: OrgSchema,
  relationships: ChildRelationship[],
): Promise<Array<{ child: ObjectDescribe; field: Field }>> {
  const listed = await unlessRefused(schema.objects());
  const lookups = [];
  for (const { childSObject, field: name, cascadeDelete } of relationships) {
    const isQueryable = listed?.some((each) => each.name === childSObject && each.queryable) ?? true;
    const child = isQueryable && !SYSTEM_CHILD.test(childSObject) ? await schema.find(childSObject) : undefined;
    const field = child && fieldNamed(child, name);
    // Others are worked out by the org, such as a task's account.
    if (child && field && (field.createable || field.updateable || cascadeDelete)) lookups.push({ child, field });
  }
  return lookups;
}
