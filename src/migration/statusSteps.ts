import { BadCell } from '../mapping/values/badCell.js';
import { hasRecord } from '../model/outcome.js';
import type { RowKey, StepRows } from '../rows/stepRows.js';
import { messages } from './messages.js';

/** These are saved as drafts, and get their status last, by an update of nothing else. An order needs its contract first. */
export const ACTIVATED_OBJECTS = ['Contract', 'Order'];

/** Ends the name of the step that sets orders back to draft, and of the one that gives records their status. */
export const [DRAFT_SUFFIX, STATUS_SUFFIX] = ['-draft', '-status'];

/** Ends the header of a column with the source's Ids of parents that the same run makes. */
export const SOURCE_SUFFIX = ' (source)';

const notSaved = (reason: string): BadCell => new BadCell('PARENT_NOT_SAVED', messages.getMessage(reason));

/**
 * A status step's row has no Id if its record is new. It fails with the rows that must come before it, so that a retry
 * sends them all again, in their order.
 */
export async function adaptStatusSteps(steps: StepRows[]): Promise<void> {
  const named = (name: string): StepRows | undefined => steps.find(({ step }) => step.name === name);
  for (const object of ACTIVATED_OBJECTS) {
    const id = named(object + STATUS_SUFFIX)?.identity;
    if (!id) continue;
    const [inserts, drafts, items] = [object, object + DRAFT_SUFFIX, `${object}Item`].map(named);
    const made = await inserts?.indexBy(inserts.sourceKey as RowKey);
    const isNotMade = await unsavedIn(inserts, inserts?.sourceKey);
    const isNotReopened = await unsavedIn(drafts, drafts?.sourceKey);
    const lacksItem = await unsavedIn(items, items && orderKeyIn(items));

    id.valueOf = (cells) => {
      const [source, known] = [cells[0], id.read(cells)];
      if (isNotMade(source)) return notSaved('row.recordNotSaved');
      if (isNotReopened(source)) return notSaved('row.notReopened');
      if (lacksItem(known || source + SOURCE_SUFFIX)) return notSaved('row.itemNotSaved');
      return known || (inserts && made ? inserts.outcomes.idOf(made.last(source)) : '');
    };
  }
}

/** Tells whether a row with the given key is not saved. */
async function unsavedIn(rows?: StepRows, key?: RowKey): Promise<(value: string) => boolean> {
  if (!rows || !key) return () => false;
  const index = await rows.indexBy(key);
  return (value) => index.all(value).some((row) => !hasRecord(rows.outcomes.byRow[row]));
}

function orderKeyIn({ header }: StepRows): RowKey {
  const [known, made] = ['OrderId', `OrderId${SOURCE_SUFFIX}`].map((name) => header.indexOf(name));
  return { of: (cells) => cells[known] || cells[made] + SOURCE_SUFFIX, match: (value) => value };
}
