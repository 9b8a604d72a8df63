import { BadCell } from '../mapping/values/badCell.js';
import { hasRecord } from '../model/outcome.js';
import type { RowKey, StepRows } from '../rows/stepRows.js';
import { ACTIVATED_OBJECTS } from './activation.js';
import { messages } from './messages.js';

/** Ends the name of the step that sets orders back to draft, and of the one that gives records their status. */
export const [DRAFT_SUFFIX, STATUS_SUFFIX] = ['-draft', '-status'];

/** Ends the header of a column with the source's Ids of parents that the same run makes. */
export const SOURCE_SUFFIX = ' (source)';

/** A status step's row has no Id if its record is new, and must wait for the items that activation would lock out. */
export async function adaptStatusSteps(steps: StepRows[]): Promise<void> {
  const named = (name: string): StepRows | undefined => steps.find(({ step }) => step.name === name);
  for (const object of ACTIVATED_OBJECTS) {
    const id = named(object + STATUS_SUFFIX)?.identity;
    if (!id) continue;
    const [inserts, items] = [named(object), object === 'Order' ? named('OrderItem') : undefined];
    const made = await inserts?.indexBy(inserts.sourceKey as RowKey);
    const itemsByOrder = await items?.indexBy(orderKeyIn(items));
    const notSaved = (reason: string): BadCell => new BadCell('PARENT_NOT_SAVED', messages.getMessage(reason));

    id.valueOf = (cells) => {
      const known = id.read(cells);
      const row = known ? -1 : (made?.last(cells[0]) ?? -1);
      if (!known && !(inserts && hasRecord(inserts.outcomes.byRow[row]))) return notSaved('row.recordNotSaved');
      const own = itemsByOrder?.all(known || cells[0] + SOURCE_SUFFIX) ?? [];
      if (items && own.some((item) => !hasRecord(items.outcomes.byRow[item]))) return notSaved('row.itemNotSaved');
      return known || (inserts as StepRows).outcomes.idOf(row);
    };
  }
}

function orderKeyIn({ header }: StepRows): RowKey {
  const [known, made] = ['OrderId', `OrderId${SOURCE_SUFFIX}`].map((name) => header.indexOf(name));
  return { of: (cells) => cells[known] || cells[made] + SOURCE_SUFFIX, match: (value) => value };
}
