import { query } from '../salesforce/query.js';
import { fetchBy, type MigrationContext } from './context.js';
import type { Source } from './orgs.js';
import { subsetWriterFor } from './subsetWriter.js';

const ENTRY = 'PricebookEntry';

export const standardBookOf = async ({ client, held }: Source): Promise<string | undefined> =>
  held
    ? held.standardBook
    : (await query<{ Id: string }>(client, 'SELECT Id FROM Pricebook2 WHERE IsStandard = true')).at(0)?.Id;

/** A product can get another price only once it has a standard one. */
export async function bringStandardPrices(context: MigrationContext): Promise<void> {
  const { source, subset, layouts } = context;
  const layout = layouts.known.get(ENTRY);
  const book = layout && (await standardBookOf(source));
  if (!layout || !book) return;
  const product = layout.read.indexOf('Product2Id');
  if (product < 0) return;

  subset.clearPicks();
  for (const { cells } of subset.rows('object = ?', ENTRY)) subset.pick(cells[product]);
  const write = await subsetWriterFor(context, layout);
  const request = { object: ENTRY, by: 'Product2Id', fields: layout.read, where: `Pricebook2Id = '${book}'` };
  await fetchBy(source, request, subset.picked(), (cells) => {
    if (subset.detailOf(cells[product]) === undefined) return;
    const seq = subset.add(cells[0], ENTRY);
    if (seq) write(seq, cells);
    subset.run("UPDATE record SET kind = '-standard' WHERE id = ?", cells[0]);
    subset.run("INSERT INTO link SELECT seq, '', ?, ?, 0, 1 FROM record WHERE id = ?", cells[0], ENTRY, cells[product]);
  });
}

/** Every org has one, which nobody can make. */
export async function matchStandardBook({ source, target, subset }: MigrationContext): Promise<void> {
  if (subset.ids("object = 'Pricebook2'").count === 0 || !(await target.schema.find('Pricebook2'))) return;
  const [from, to] = await Promise.all([standardBookOf(source), standardBookOf(target)]);
  if (from && to) subset.run('UPDATE record SET isCopied = 0, target = ? WHERE id = ?', to, from);
}
