import { CLEAR } from '../mapping/columns/binding.js';
import { isReadable, sameValueFor } from '../mapping/comparing/sameValue.js';
import type { Field } from '../salesforce/describe.js';
import { asCell } from './columns.js';
import { fetchBy, type MigrationContext } from './context.js';
import type { Layout } from './layout.js';
import type { Rewriter } from './references.js';

/** The source's Ids of the orders that the run changes, or one of whose items it adds or changes. */
export async function changedOrders(context: MigrationContext, rewrite: Rewriter): Promise<Set<string>> {
  const changed = new Set<string>();
  for (const [object, orderField] of [
    ['Order', 'Id'],
    ['OrderItem', 'OrderId'],
  ]) {
    const layout = context.layouts.known.get(object);
    const place = layout?.read.indexOf(orderField) ?? -1;
    if (layout) await eachChanged(context, layout, rewrite, (cells) => changed.add(cells[place]));
  }
  return changed;
}

/** Compares what the object's update step will send with what the target has. */
async function eachChanged(
  context: MigrationContext,
  layout: Layout,
  rewrite: Rewriter,
  visit: (cells: string[]) => void,
): Promise<void> {
  /** Undefined for a parent that the target does not have yet. */
  const copiedValue = (field: Field, cell: string): string | undefined => {
    if (field.type !== 'reference' || cell === '') return asCell(cell);
    const { way, value } = rewrite(layout, field, cell);
    return way === 'target' || way === 'empty' ? value : undefined;
  };
  const sent = [
    ...layout.copied.map((field, place) => ({ field, of: (cells: string[]) => copiedValue(field, cells[place + 1]) })),
    ...layout.constants.map(({ field, value }) => ({ field, of: () => value })),
  ]
    .filter(({ field }) => field.updateable)
    .map((each) => ({ ...each, isSame: sameValueFor(each.field) }));

  const fields = sent.map(({ field }) => (isReadable(field) ? field.name : 'Id'));
  for (const { cells, stored } of await besideTargets(context, layout.source.name, fields)) {
    const isUnchanged = stored?.every((value, place) => {
      const { field, of, isSame } = sent[place];
      const cell = of(cells);
      return cell !== undefined && isSame(cell === '' && field.nillable ? CLEAR : cell, value);
    });
    if (!isUnchanged) visit(cells);
  }
}

/** The copied records of an object, each with `fields` of its record in the target, if it has one. */
export async function besideTargets(
  { target, subset }: MigrationContext,
  object: string,
  fields: string[],
): Promise<Iterable<{ cells: string[]; stored: string[] | null }>> {
  const rows = (): ReturnType<typeof subset.rows> => subset.rows('object = ? AND isCopied', object);
  subset.clearPicks();
  for (const { target: id } of rows()) if (id) subset.pick(id);
  await fetchBy(target, { object, by: 'Id', fields: ['Id', ...fields] }, subset.picked(), ([id, ...stored]) =>
    subset.run('UPDATE pick SET detail = ? WHERE value = ?', JSON.stringify(stored), id),
  );
  return Iterator.from(rows()).map(({ cells, target: id }) => ({
    cells,
    stored: JSON.parse((id && subset.detailOf(id)) ?? 'null') as string[] | null,
  }));
}
