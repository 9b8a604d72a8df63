import { fieldNamed } from '../salesforce/describe.js';
import { fetchBy, type MigrationContext } from './context.js';

/** Objects whose records are known once their parents are. The target may have made such a record by itself. */
export const PARENT_KEYS: Record<string, { lookups: string[]; others: string[] } | undefined> = {
  AccountContactRelation: { lookups: ['AccountId', 'ContactId'], others: ['IsDirect'] },
  OpportunityContactRole: { lookups: ['OpportunityId', 'ContactId'], others: ['IsPrimary'] },
  PricebookEntry: { lookups: ['Product2Id', 'Pricebook2Id'], others: ['CurrencyIsoCode'] },
};

export async function matchByParents({ target, subset, layouts }: MigrationContext, object: string): Promise<void> {
  const [key, layout] = [PARENT_KEYS[object], layouts.known.get(object)];
  if (!key || !layout || !key.lookups.every((name) => layout.read.includes(name))) return;
  const { lookups } = key;
  const others = key.others.filter((name) => layout.read.includes(name) && fieldNamed(layout.target, name));

  subset.clearPicks();
  for (const { cells } of subset.rows('object = ? AND target IS NULL', object)) {
    const cellOf = (name: string): string => cells[layout.read.indexOf(name)];
    const parents = lookups.map((name) => subset.find(cellOf(name))?.target);
    if (parents.every(Boolean)) subset.pick([...parents, ...others.map(cellOf)].join(), cells[0]);
  }
  const parents = subset.targets(fieldNamed(layout.source, lookups[0])?.referenceTo[0] ?? '');
  const request = { object, by: lookups[0], fields: ['Id', ...lookups, ...others] };
  await fetchBy(target, request, parents, ([id, ...cells]) => {
    const source = subset.detailOf(cells.join());
    if (source) subset.setTarget(source, id);
  });
}
