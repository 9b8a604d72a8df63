import { OrgRefusal, unlessRefused } from '../model/errors.js';
import type { Root } from '../model/migration.js';
import { countRecords, withArchived } from '../salesforce/archived.js';
import { fieldNamed } from '../salesforce/describe.js';
import { streamQuery } from '../salesforce/query/streamQuery.js';
import { fetchBy, type MigrationContext } from './context.js';
import { withoutLiterals } from './filters.js';
import { messages } from './messages.js';

type Selection = { object: string; where?: string };

const fromClause = ({ object, where }: Selection): string => `FROM ${object}${where ? ` WHERE (${where})` : ''}`;

/** What the record map calls a root's filter. That may name a person, so with stand-ins it keeps only a digest. */
function selectionOf({ masking: { usedKey }, map }: MigrationContext, root: Root): string {
  if (!usedKey || !root.where) return fromClause(root);
  const digest = usedKey.digest('filter', fromClause(root));
  map.renameRoots(fromClause(root), digest);
  return digest;
}

const allOf = (...conditions: Array<string | undefined>): string | undefined =>
  conditions.flatMap((condition) => (condition ? `(${condition})` : [])).join(' AND ') || undefined;

/** Records that cannot be copied must not use up a limit. Without one, they are counted as they are read. */
async function rootCondition({ layouts }: MigrationContext, root: Root): Promise<string | undefined> {
  const { exclusions } = await layouts.of(root.object);
  return root.limit && exclusions.length > 0
    ? allOf(root.where, ...exclusions.map(({ flag }) => `${flag} = false`))
    : root.where;
}

/** Undefined when the org will not say, as happens with a count that takes too long. */
export const countRoots = async (context: MigrationContext, root: Root): Promise<number | undefined> =>
  unlessRefused(countRecords(context.source.client, root.object, await rootCondition(context, root)));

async function countExcludedRoots({ source, layouts, subset }: MigrationContext, root: Root): Promise<void> {
  for (const { flag, kind } of (await layouts.of(root.object)).exclusions) {
    const records = await unlessRefused(countRecords(source.client, root.object, allOf(root.where, `${flag} = true`)));
    subset.countCase(root.object, kind, records ?? 0);
  }
}

/**
 * Chooses the roots of earlier migrations first, and then the oldest. Age alone would not do: a record can be given an
 * early date, or come to meet the filter, and would then push out one that the target has.
 */
export async function chooseRoots(context: MigrationContext, root: Root): Promise<void> {
  const { source, template, subset, map } = context;
  const { object, limit } = root;
  const where = await rootCondition(context, root);
  subset.clearPicks();
  if (limit) {
    await countExcludedRoots(context, root);
    for (const id of map.roots(selectionOf(context, root))) subset.pick(id);
    await fetchBy(source, { object, by: 'Id', fields: ['Id'], where }, subset.picked(), ([id]) =>
      subset.run('UPDATE pick SET detail = rowid WHERE value = ?', id),
    );
    subset.run('DELETE FROM pick WHERE detail IS NULL');
  }

  const fields = [fieldNamed(await source.schema.describe(object), 'CreatedDate')?.name ?? [], 'Id'].flat();
  const { allRows, where: condition } = withArchived(object, allOf(where));
  const clauses =
    (condition ? `WHERE ${condition}` : '') + (limit ? ` ORDER BY ${fields.join(', ')} LIMIT ${limit}` : '');
  const count = limit ?? (await countRoots(context, root));
  await streamQuery(source, { object, fields, clauses, count, allRows }, (cells) =>
    subset.pick(cells[cells.length - 1], cells[0]),
  );

  // SQLite sorts numbers, the places of the earlier roots, before text.
  const chosen = `FROM pick WHERE true ORDER BY detail, value LIMIT ${limit ?? -1}`;
  const place = template.roots.indexOf(root);
  subset.run(
    `INSERT INTO record (id, object, depth, rank)
     SELECT value, ?, 0, ${place === 0 ? 'row_number() OVER (ORDER BY detail, value)' : 0} ${chosen}
     ON CONFLICT DO UPDATE SET rank = 0`,
    object,
  );
  if (limit) subset.run(`INSERT INTO chosen SELECT ?, value ${chosen}`, place);
}

export function rememberRoots(context: MigrationContext): void {
  const { template, subset, map } = context;
  for (const [place, root] of template.roots.entries())
    if (root.limit) map.addRoots(selectionOf(context, root), subset.chosenBy(place).values());
}

/** Names the filter at fault, which the org's own message may not. */
export const explainFilterError =
  ({ masking }: MigrationContext, { object, where }: Selection) =>
  (error: Error): never => {
    if (!where || !(error instanceof OrgRefusal)) throw error;
    // The run keeps this message. Before its last line, the org's own quotes the query, cut anywhere.
    const told = masking.usedKey
      ? [where, error.message.trim().split('\n').at(-1) ?? ''].map((text) => withoutLiterals(text, where))
      : [where, error.message];
    throw messages.createError('error.badFilter', [object, ...told]);
  };
