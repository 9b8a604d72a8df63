import { unlessRefused } from '../model/errors.js';
import { shortId } from '../model/ids.js';
import type { OrgClient } from './client.js';
import { fieldNamed, type ObjectDescribe } from './describe.js';
import { pagesOf } from './pages.js';
import { inLists, REST_LIMIT } from './query/inLists.js';
import { queryRequest, soqlText } from './query.js';

/** For more Ids than this, one query for all that the Recycle Bin holds takes fewer calls. */
const MOST_IDS_IN_LISTS = 4000;

type Found = { Id: string; IsDeleted: boolean; MasterRecordId?: string | null };

/** Tells which of `ids` the org shows as deleted. One that it hides, or that was merged into another, is not. */
export async function deletedAmong(
  client: OrgClient,
  object: ObjectDescribe,
  ids: Iterable<string>,
): Promise<(id: string) => boolean> {
  const fields = ['Id', 'IsDeleted', 'MasterRecordId'].filter((name) => fieldNamed(object, name));
  const some = [...Iterator.from(ids).take(MOST_IDS_IN_LISTS + 1)].map(soqlText);
  const select = `SELECT ${fields.join(', ')} FROM ${object.name} WHERE`;
  const lists = inLists(some, `${select} Id IN ()`, REST_LIMIT);
  const conditions =
    some.length > MOST_IDS_IN_LISTS ? ['IsDeleted = true'] : lists.map((list) => `Id IN (${list.join()})`);

  const deleted = new Set<string>();
  const ask = async (condition: string): Promise<void> => {
    const soql = `${select} ${condition}`;
    for await (const records of pagesOf<Found>(client, queryRequest(client, soql, 'queryAll')))
      for (const { Id, IsDeleted, MasterRecordId } of records)
        if (IsDeleted && !MasterRecordId) deleted.add(shortId(Id));
  };
  if (fields.includes('IsDeleted')) for (const condition of conditions) await unlessRefused(ask(condition));
  return (id) => deleted.has(shortId(id));
}
