import { unlessRefused } from '../model/errors.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed } from '../salesforce/describe.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import type { KeyColumn } from './keyColumn.js';
import { keyOfId, keyOfValue } from './keys.js';
import type { LockSource, Reason } from './lockPlan.js';

export type Grandparents = {
  name: string;
  reason: Reason;
  field: Field;
  names: Map<number, string>;
  keys: () => Int32Array[];
};

/** Follows the parents in `columns` one step further up, along each of the source's onward fields. */
export async function fetchGrandparents(
  org: ConnectedOrg,
  source: LockSource,
  columns: KeyColumn[],
): Promise<Grandparents[]> {
  // By name, since a polymorphic lookup reaches AccountId through several objects.
  const found = new Map<string, Omit<Grandparents, 'keys'> & { keyOfParent: Map<number, number> }>();
  for (const [parent, onward] of Map.groupBy(source.onward, (each) => each.parent)) {
    const ids = new Set(
      columns.flatMap(({ names }) =>
        [...(names?.values() ?? [])].filter((id) => id.startsWith(parent.keyPrefix ?? '')),
      ),
    );
    const targets = onward.map(({ field, reason }) => {
      const name = `${source.field.name}.${field.name}`;
      const key = `${name} ${reason}`;
      if (!found.has(key)) found.set(key, { name, reason, field, names: new Map(), keyOfParent: new Map() });
      return found.get(key);
    });
    const fields = ['Id', ...onward.map(({ field }) => field.name)];
    const request = {
      object: parent.name,
      by: fieldNamed(parent, 'Id') as Field,
      fields,
      count: ids.size,
      values: () => ids,
    };
    const fetched = fetchRecords(org, request, ([id, ...values]) =>
      values.forEach((value, place) => {
        if (value === '') return;
        const key = onward[place].field.type === 'reference' ? keyOfId(value) : keyOfValue(0, value);
        targets[place]?.keyOfParent.set(keyOfId(id), key);
        targets[place]?.names.set(key, value);
      }),
    );
    await unlessRefused(fetched);
  }
  return [...found.values()]
    .filter(({ keyOfParent }) => keyOfParent.size > 0)
    .map(({ keyOfParent, ...about }) => ({
      ...about,
      keys: () => columns.map(({ keys }) => keys.map((key) => keyOfParent.get(key) ?? 0)),
    }));
}
