import { NUMBER_TYPES, plainDecimal } from '../../model/decimals.js';
import { fieldNamed, sameName, type Field, type OrgSchema } from '../describe.js';

const utcDatetime = (text: string): string =>
  text === '' || (text.length === 24 && text.endsWith('Z')) ? text : new Date(text).toISOString();

/** The field at the end of a path such as Account.Owner.Name. */
async function fieldAt(schema: OrgSchema, object: string, [name, ...rest]: string[]): Promise<Field | undefined> {
  const describe = await schema.find(object);
  if (!describe) return undefined;
  if (rest.length === 0) return fieldNamed(describe, name);
  const lookup = describe.fields.find(({ relationshipName }) => sameName(relationshipName ?? '', name));
  // A polymorphic parent shows only the fields that all its types share, so one type tells as much as all.
  return lookup && fieldAt(schema, lookup.referenceTo[0], rest);
}

/** Gives a function that rewrites a row in place, so that numbers and datetimes read the same from every API. */
export async function respeller(
  schema: OrgSchema,
  object: string,
  paths: string[],
): Promise<(cells: string[]) => string[]> {
  const fields = await Promise.all(paths.map(async (path) => fieldAt(schema, object, path.split('.'))));
  const changes = fields.flatMap((field, column) => {
    if (field?.type === 'datetime') return [{ column, respell: utcDatetime }];
    return field && NUMBER_TYPES.has(field.type) ? [{ column, respell: plainDecimal }] : [];
  });
  return (cells) => {
    for (const { column, respell } of changes) cells[column] = respell(cells[column]);
    return cells;
  };
}
