// The run names only the records that it deleted. Those that went with them are found in the Recycle Bin.
import { OrgRefusal } from '../model/errors.js';
import { longId } from '../model/ids.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { fetchRecords, isPassingRefusal } from '../salesforce/query/fetchRecords.js';
import { query } from '../salesforce/query.js';
import type { Values } from '../store/paging.js';
import { childLookupsOf } from './cascades.js';
import type { RecordStore } from './recordStore.js';
import { FEW_RECORDS } from './referrers.js';
import { stampsOf } from './stamps.js';

const IS_ROOT =
  "effect = 'deleted' AND obstacle IS NULL AND state = 'deleted' AND (modifiedAt < deletableFrom) IS NOT 1";

// Both pass over records that were not asked for. One delete's stamps may lie on both sides of a second.
const ENTER_ROOT = `INSERT OR IGNORE INTO binned SELECT column1, column3, column4, column5, id, 0, 1
  FROM (VALUES ?) CROSS JOIN record ON id = column2 WHERE ${IS_ROOT}`;
const ENTER_CHILD = `INSERT INTO binned SELECT column1, column3, column4, column5, root, depth + 1,
  isSure AND (column4 >= deletedAt - 1000) IS 1 FROM (VALUES ?) CROSS JOIN binned ON id = column2 WHERE root NOT NULL
  ON CONFLICT DO UPDATE SET root = excluded.root, depth = excluded.depth, isSure = 1 WHERE excluded.isSure > isSure`;

/** Fills the table `binned`. Gives the objects that the org had no time for. */
export async function readRecycleBin(records: RecordStore, org: ConnectedOrg): Promise<string[]> {
  const unasked = new Set<string>();
  const read = async (object: ObjectDescribe, by: Field, ids: Values): Promise<void> =>
    enterDeleted(records, org, object, by, ids).catch((error: unknown) => {
      if (!(error instanceof OrgRefusal)) throw error;
      // Many of an org's own objects take no such query.
      if (isPassingRefusal(error)) unasked.add(object.name);
    });

  for (const name of records.objects(IS_ROOT)) {
    const object = await org.schema.describe(name);
    await read(object, fieldNamed(object, 'Id') as Field, records.ids(`object = ? AND ${IS_ROOT}`, name));
  }
  for (let depth = 0; records.get('SELECT 1 FROM binned WHERE depth = ?', depth); depth++) {
    for (const { name } of records.all<{ name: string }>(
      'SELECT DISTINCT object name FROM binned WHERE depth = ?',
      depth,
    )) {
      const ids = records.values('binned', 'id', 'object = ? AND depth = ?', name, depth);
      const parent = await org.schema.describe(name);
      const cascades = parent.childRelationships.filter(({ cascadeDelete }) => cascadeDelete);
      for (const { child, field } of await childLookupsOf(org.schema, cascades)) await read(child, field, ids);
    }
  }
  return [...unasked];
}

async function enterDeleted(
  records: RecordStore,
  org: ConnectedOrg,
  object: ObjectDescribe,
  by: Field,
  ids: Values,
): Promise<void> {
  const where = 'IsDeleted = true';
  const any = `SELECT Id FROM ${object.name} WHERE ${where} LIMIT 1`;
  if (ids.count > FEW_RECORDS && (await query(org.client, any, 'queryAll')).length === 0) return;
  // No user is ever deleted.
  const lookups = object.fields
    .filter(
      ({ referenceTo: to, createable, updateable }) =>
        to.length > 0 && !to.includes('User') && (createable || updateable),
    )
    .map(({ name }) => name);
  const stamps = stampsOf(object);
  const fields = ['Id', by.name, ...lookups, ...stamps.fields];
  const found = records.batched(by.name === 'Id' ? ENTER_ROOT : ENTER_CHILD);
  await fetchRecords(org, { object: object.name, by, fields, where, allRows: true, ...ids }, (cells) => {
    const targets: Record<string, string> = {};
    lookups.forEach((field, place) => cells[2 + place] && (targets[field] = longId(cells[2 + place])));
    const { modifiedAt } = stamps.of(cells);
    found.add(longId(cells[0]), cells[1] && longId(cells[1]), object.name, modifiedAt, JSON.stringify(targets));
  });
  found.flush();
}
