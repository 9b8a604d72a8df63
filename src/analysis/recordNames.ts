import { isValue } from '../mapping/matchKey.js';
import { unlessRefused } from '../model/errors.js';
import { looksLikeId, shortId } from '../model/ids.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, isPolymorphic, type ObjectDescribe } from '../salesforce/describe.js';
import { query, soqlText } from '../salesforce/query.js';
import { say } from './finding.js';
import type { Preview } from './preview.js';
import { rowBehindStandIn } from './standIns.js';

/** Sorts the Ids in a lookup by their object. Those of an object that the user cannot see are left out. */
export async function idsByObject(
  { schema }: ConnectedOrg,
  field: Field,
  ids: string[],
): Promise<Array<[ObjectDescribe, string[]]>> {
  const found: Array<[ObjectDescribe, string[]]> = [];
  for (const [prefix, some] of Map.groupBy(ids.filter(looksLikeId), (id) => id.slice(0, 3))) {
    const name =
      field.referenceTo.length === 1 && !isPolymorphic(field)
        ? field.referenceTo[0]
        : (await unlessRefused(schema.objects()))?.find(({ keyPrefix }) => keyPrefix === prefix)?.name;
    const object = name && (await schema.find(name));
    if (object) found.push([object, some]);
  }
  return found;
}

/** Gives what a person would call each of a few records, whether the org has it or the plan will load it. */
export async function namesOf({ org, steps }: Preview, field: Field, ids: string[]): Promise<(id: string) => string> {
  const names = new Map<string, string | null>();
  for (const [object, some] of await idsByObject(org, field, ids)) {
    const name = object.fields.find(({ nameField }) => nameField)?.name;
    // The org may hold the real name of a record that the load masks.
    const isMasked = steps.some(
      ({ rows }) =>
        rows.object.name === object.name &&
        rows.columns.some(
          (column) => column.isMasked && (column.field.name === name || /^(First|Last)Name$/.test(column.field.name)),
        ),
    );
    if (!name || isMasked) continue;
    const soql = `SELECT Id, ${name} FROM ${object.name} WHERE Id IN (${some.map(soqlText).join(',')})`;
    for (const record of (await unlessRefused(query<Record<string, string>>(org.client, soql))) ?? [])
      names.set(shortId(record.Id), record[name]);
  }

  return (id) => {
    const planned = rowBehindStandIn(id);
    const rows = planned && steps.find((each) => each.rows.index === planned.step)?.rows;
    if (!planned || !rows) return names.get(shortId(id)) ?? id;
    const { cells, line } = rows.file.at(planned.row);
    const name = rows.columns.find((column) => column.field.nameField)?.valueOf(cells, planned.row) ?? '';
    return isValue(name) ? name : say('plannedRow', rows.step.name, line);
  };
}
