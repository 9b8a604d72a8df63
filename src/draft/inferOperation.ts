import { namesId } from '../mapping/columns/idColumn.js';
import { isValue } from '../mapping/matchKey.js';
import { looksLikeId } from '../model/ids.js';
import { quoted } from '../model/quoted.js';
import { DistinctKeys } from '../rows/distinctKeys.js';
import type { OrgClient } from '../salesforce/client.js';
import type { Field } from '../salesforce/describe.js';
import { queryCount, soqlText } from '../salesforce/query.js';
import { shownText } from '../source/typedCell.js';
import { type DraftColumn, type DraftStep, isFilled, isStated } from './draftStep.js';
import { stemsOf } from './listFiles.js';
import { messages } from './messages.js';

const IDS_TRIED = 200;

/** The column of the records' own Ids, unless it is empty. */
export const idColumnOf = ({ columns, object }: Pick<DraftStep, 'columns' | 'object'>): DraftColumn | undefined =>
  columns.find(({ name, values }) => namesId(name, object) && values.some(isValue));

export async function inferOperation(draft: DraftStep, client: OrgClient): Promise<void> {
  const { step, object, columns } = draft;
  if (step.operation ?? step.externalId) return;
  if (step.matchOn) return draft.infer({ operation: 'upsert' }, 'operation.match', step.matchOn.join(', '));
  if (step.idColumn) return draft.infer({ operation: 'update' }, 'operation.update', quoted(step.idColumn));

  const open = columns.filter((column) => !isStated(draft, column));
  const ids = idColumnOf({ object, columns: open });
  if (ids && columns.length === 1) throw messages.createError('error.onlyIds', [draft.file.name]);
  const isKnown = ids && (await orgHasSome(draft, ids, client));
  // The name may as well be "do not delete". But rows that were meant to go must not be inserted either.
  if (ids && stemsOf(step).some((stem) => /delet/i.test(stem))) {
    if (isKnown) draft.infer({}, 'look.notADelete');
    else draft.mark('todo.notADelete');
  }
  if (isKnown) {
    return isFilled(ids)
      ? draft.infer({ operation: 'update' }, 'operation.update', quoted(ids.name))
      : draft.infer({ operation: 'upsert', externalId: 'Id' }, 'operation.upsertById', quoted(ids.name));
  }

  const keys = open.filter((column) => column.field?.externalId && isFilled(column));
  const key =
    keys.find(({ field }) => field?.unique) ?? (keys.length > 0 ? await neverRepeating(draft, keys) : undefined);
  if (!key) return draft.infer({ operation: 'insert' }, 'operation.insert');
  const externalId = (key.field as Field).name;
  draft.infer({ operation: 'upsert', externalId }, 'operation.upsert', externalId);
}

async function orgHasSome({ object }: DraftStep, { values }: DraftColumn, client: OrgClient): Promise<boolean> {
  const ids = values.filter((id) => looksLikeId(id) && id.startsWith(object.keyPrefix ?? '')).slice(0, IDS_TRIED);
  const soql = `SELECT COUNT() FROM ${object.name} WHERE Id IN (${ids.map(soqlText).join(',')})`;
  return ids.length > 0 && (await queryCount(client, soql)) > 0;
}

/** An external Id that the org lets repeat is a key only if the file does not repeat it: an upsert would merge those rows. */
async function neverRepeating({ file }: DraftStep, columns: DraftColumn[]): Promise<DraftColumn | undefined> {
  const keys = columns.map(() => new DistinctKeys());
  await file.read((cells) =>
    columns.forEach(({ place }, at) => keys[at].add(shownText(cells[place]).trim().toLowerCase())),
  );
  return columns.find((_, at) => keys[at].areDistinct());
}
