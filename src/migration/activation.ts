import { fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { fetchBy, type MigrationContext } from './context.js';
import type { Layout } from './layout.js';

/** These are saved as drafts, and get their status last, by an update of nothing else. An order needs its contract first. */
export const ACTIVATED_OBJECTS = ['Contract', 'Order'];

/** A status, or its category, which some API versions give as one letter. */
const NOT_ACTIVATED = /^(D|Draft|I|In ?Approval.*)$/;

export const STATUS_FIELDS = ['Status', 'StatusCode'];

export const isActivated = (draft: string, status = draft, code?: string): boolean =>
  status !== draft && !NOT_ACTIVATED.test(code || status);

/** Undefined for an object that is not activated. The drafts come first in a list of statuses. */
export function draftStatusOf(object: ObjectDescribe): string | undefined {
  const field = ACTIVATED_OBJECTS.includes(object.name) ? fieldNamed(object, 'Status') : undefined;
  const values = field?.picklistValues.flatMap(({ value, active }) => (active ? value : []));
  return values && (values.includes('Draft') ? 'Draft' : (values[0] ?? 'Draft'));
}

/** Marks the orders that must go back to draft to be changed, and the records whose status is then to be set. */
export async function planActivation(context: MigrationContext): Promise<void> {
  for (const layout of context.layouts.known.values()) if (layout.status) await planFor(context, layout, layout.status);
}

async function planFor(
  { target, subset }: MigrationContext,
  layout: Layout,
  { draft, of, isCopied }: NonNullable<Layout['status']>,
): Promise<void> {
  const object = layout.source.name;
  const rows = (): ReturnType<typeof subset.rows> => subset.rows('object = ? AND isCopied', object);
  subset.clearPicks();
  for (const { target: id } of rows()) if (id) subset.pick(id);
  const fields = ['Id', ...STATUS_FIELDS.filter((name) => fieldNamed(layout.target, name))];
  await fetchBy(target, { object, by: 'Id', fields }, subset.picked(), ([id, ...state]) =>
    subset.run('UPDATE pick SET detail = ? WHERE value = ?', JSON.stringify(state), id),
  );

  const sourceCode = isCopied ? layout.read.indexOf('StatusCode') : -1;
  for (const { cells, target: id } of rows()) {
    const [status = draft, code] = JSON.parse((id && subset.detailOf(id)) ?? '[]') as string[];
    const isActive = isActivated(draft, status, code);
    const isReopened = isActive && object === 'Order';
    const wanted = of(cells);
    const isStuck = isActive && !isReopened && (wanted === draft || NOT_ACTIVATED.test(cells[sourceCode] || wanted));
    const setsStatus = !isStuck && wanted !== (isReopened ? draft : status);
    subset.run('UPDATE record SET isReopened = ?, setsStatus = ? WHERE id = ?', +isReopened, +setsStatus, cells[0]);
    if (isReopened || isStuck) subset.countCase(object, isStuck ? 'staysActivated' : 'reopened');
  }
}
