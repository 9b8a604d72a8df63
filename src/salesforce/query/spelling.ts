import { fieldNamed, sameName, type Field, type OrgSchema } from '../describe.js';

export const NUMBER_TYPES = new Set(['int', 'long', 'double', 'currency', 'percent']);

/** Moves the point in the text itself, since a float would change the last of 18 digits. */
export function plainDecimal(text: string): string {
  const parts = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d{1,3}))?$/i.exec(text);
  if (!parts) return text;
  const [, sign, whole, fraction = '', exponent = '0'] = parts;
  const point = whole.length + Number(exponent);
  const digits = '0'.repeat(Math.max(-point, 0)) + (whole + fraction).padEnd(point, '0');
  const before = digits.slice(0, Math.max(point, 0)).replace(/^0+/, '') || '0';
  const after = digits.slice(Math.max(point, 0)).replace(/0+$/, '');
  const plain = after ? `${before}.${after}` : before;
  return plain === '0' ? plain : sign + plain;
}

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
