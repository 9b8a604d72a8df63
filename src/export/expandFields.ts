import { type Field, type OrgSchema, sameName } from '../salesforce/describe.js';

const GROUP = /^FIELDS\s*\(\s*(ALL|CUSTOM|STANDARD)\s*\)$/i;
/** A bulk query refuses these. The parts of an address or a location are fields of their own. */
const NOT_IN_BULK = ['address', 'location', 'base64', 'complexvalue'];

/** Spells out FIELDS(ALL), FIELDS(CUSTOM) and FIELDS(STANDARD), which a bulk query does not take. The rest stays as typed. */
export async function expandFields(soql: string, schema: OrgSchema): Promise<string> {
  const [, start, list, rest, object] = /^(SELECT\s+)(.+?)(\s+FROM\s+(\w+).*)$/is.exec(soql) ?? [];
  const items = list?.split(',').map((item) => item.trim()) ?? [];
  // After a subquery's SELECT, the first FROM is not the query's own.
  if (!items.some((item) => GROUP.test(item)) || /\(\s*SELECT\b/i.test(list)) return soql;

  let unlisted = (await schema.describe(object)).fields.filter(
    ({ name, type }) => !NOT_IN_BULK.includes(type) && !items.some((item) => sameName(item, name)),
  );
  const expanded = items.flatMap((item) => {
    const group = GROUP.exec(item)?.[1].toUpperCase();
    if (!group) return item;
    const fields = unlisted.filter((field) => group === 'ALL' || isCustom(field) === (group === 'CUSTOM'));
    unlisted = unlisted.filter((field) => !fields.includes(field));
    return fields.map(({ name }) => name);
  });
  return expanded.length > 0 ? start + expanded.join(', ') + rest : soql;
}

const isCustom = ({ name }: Field): boolean => name.includes('__');
