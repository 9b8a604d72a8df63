import { fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { besideTargets, changedOrders } from './changedOrders.js';
import type { MigrationContext } from './context.js';
import type { Layout } from './layout.js';
import type { Rewriter } from './references.js';
import { ACTIVATED_OBJECTS } from './statusSteps.js';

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

/**
 * Marks the orders that must go back to draft to be changed, and the records whose status is then to be set.
 * Without `rewrite` the records' values are not known, and every order counts as changed.
 */
export async function planActivation(context: MigrationContext, rewrite?: Rewriter): Promise<void> {
  const changed =
    rewrite && context.subset.targets('Order').count > 0 ? await changedOrders(context, rewrite) : undefined;
  for (const layout of context.layouts.known.values())
    if (layout.status) await planFor(context, layout, layout.status, changed);
}

async function planFor(
  context: MigrationContext,
  layout: Layout,
  { draft, of, isCopied }: NonNullable<Layout['status']>,
  changed: Set<string> | undefined,
): Promise<void> {
  const [{ subset }, object] = [context, layout.source.name];
  const fields = STATUS_FIELDS.filter((name) => fieldNamed(layout.target, name));
  const sourceCode = isCopied ? layout.read.indexOf('StatusCode') : -1;
  for (const { cells, stored } of await besideTargets(context, object, fields)) {
    const [status = draft, code] = stored ?? [];
    const isActive = isActivated(draft, status, code);
    const wanted = of(cells);
    const isReopened = isActive && object === 'Order' && (wanted !== status || changed?.has(cells[0]) !== false);
    const isStuck =
      isActive && object !== 'Order' && (wanted === draft || NOT_ACTIVATED.test(cells[sourceCode] || wanted));
    const setsStatus = !isStuck && wanted !== (isReopened ? draft : status);
    subset.run('UPDATE record SET isReopened = ?, setsStatus = ? WHERE id = ?', +isReopened, +setsStatus, cells[0]);
    // A preview cannot tell which orders change, so all that may be reopened are counted.
    if (isStuck || (isActive && object === 'Order')) subset.countCase(object, isStuck ? 'staysActivated' : 'reopened');
  }
}
