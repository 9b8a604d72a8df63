import { unlessRefused } from '../model/errors.js';
import { shortId } from '../model/ids.js';
import { withArchived } from './archived.js';
import type { OrgClient } from './client.js';
import { inLists, REST_LIMIT } from './query/inLists.js';
import { query, soqlText } from './query.js';

/** Those of `ids` whose records exist and are not deleted, in 15 characters. */
export async function liveAmong(client: OrgClient, object: string, ids: Iterable<string>): Promise<Set<string>> {
  const live = new Set<string>();
  const ask = (list: string[]): [soql: string, api: 'query' | 'queryAll'] => {
    const { where, allRows } = withArchived(object, `Id IN (${list.join()})`);
    return [`SELECT Id FROM ${object} WHERE ${where}`, allRows ? 'queryAll' : 'query'];
  };
  for (const list of inLists(Iterator.from(ids).map(soqlText), ask([])[0], REST_LIMIT))
    for (const { Id } of await query<{ Id: string }>(client, ...ask(list))) live.add(shortId(Id));
  return live;
}

/** Tells which of `ids` have no live record. Unlike `deletedAmong`, it also counts those that the org has purged. */
export async function notLiveAmong(
  client: OrgClient,
  { name }: { name: string },
  ids: Iterable<string>,
): Promise<(id: string) => boolean> {
  const live = await unlessRefused(liveAmong(client, name, ids));
  return (id) => live?.has(shortId(id)) === false && id.length >= 15;
}
