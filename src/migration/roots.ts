import { fieldNamed } from '../salesforce/describe.js';
import { OrgRefusal, unlessRefused } from '../model/errors.js';
import { queryCount } from '../salesforce/query.js';
import { streamQuery } from '../salesforce/query/streamQuery.js';
import { fetchBy, type MigrationContext } from './context.js';
import { messages } from './messages.js';

type Selection = { object: string; where?: string };

const whereClause = ({ where }: Selection): string => (where ? ` WHERE (${where})` : '');
const fromClause = (selection: Selection): string => `FROM ${selection.object}${whereClause(selection)}`;

/** Undefined when the org will not say, as happens with a count that takes too long. */
export const countRoots = async ({ source, template }: MigrationContext): Promise<number | undefined> =>
  unlessRefused(queryCount(source.client, `SELECT COUNT() ${fromClause(template.root)}`));

/**
 * Chooses the roots of earlier migrations first, and then the oldest. Age alone would not do: a record can be given an
 * early date, or come to meet the filter, and would then push out one that the target has.
 */
export async function chooseRoots(context: MigrationContext): Promise<void> {
  const { source, template, subset, map } = context;
  const { object, where, limit } = template.root;
  subset.clearPicks();
  if (limit) {
    for (const id of map.roots(fromClause(template.root))) subset.pick(id);
    await fetchBy(source, { object, by: 'Id', fields: ['Id'], where }, subset.picked(), ([id]) =>
      subset.run('UPDATE pick SET detail = rowid WHERE value = ?', id),
    );
    subset.run('DELETE FROM pick WHERE detail IS NULL');
  }

  const fields = [fieldNamed(await source.schema.describe(object), 'CreatedDate')?.name ?? [], 'Id'].flat();
  const clauses = whereClause(template.root) + (limit ? ` ORDER BY ${fields.join(', ')} LIMIT ${limit}` : '');
  const count = limit ?? (await countRoots(context));
  await streamQuery(source, { object, fields, clauses, count }, (cells) =>
    subset.pick(cells[cells.length - 1], cells[0]),
  );

  // SQLite sorts numbers, the places of the earlier roots, before text.
  subset.run(
    `INSERT INTO record (id, object, depth, rank)
     SELECT value, ?, 0, row_number() OVER (ORDER BY detail, value) FROM pick ORDER BY detail, value LIMIT ?`,
    object,
    limit ?? -1,
  );
}

export function rememberRoots({ template, subset, map }: MigrationContext): void {
  if (template.root.limit) map.addRoots(fromClause(template.root), subset.ids('depth = 0').values());
}

/** Names the filter at fault, which the org's own message may not. */
export const explainFilterError =
  ({ object, where }: Selection) =>
  (error: Error): never => {
    if (!where || !(error instanceof OrgRefusal)) throw error;
    throw messages.createError('error.badFilter', [object, where, error.message]);
  };
