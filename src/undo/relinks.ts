// A record that comes back from the Recycle Bin before the target of one of its lookups may lose that lookup for good.
import { CLEAR } from '../mapping/columns/binding.js';
import { type Field, fieldNamed, type OrgSchema } from '../salesforce/describe.js';
import { onDeleteOf } from './readRecords.js';
import type { Change, RecordStore } from './recordStore.js';

/** The lookups of the records that have one to another root's. Those to a created record are not wanted back. */
const CROSSINGS = `CREATE TEMP TABLE crossing AS
  SELECT holder.id, holder.object, holder.root, holder.isSure, key field, target.id target, target.object targetObject,
    target.root targetRoot, holder.root != target.root isAcross
  FROM binned holder CROSS JOIN json_each(holder.lookups) CROSS JOIN binned target ON target.id = value
  WHERE EXISTS (SELECT 1 FROM json_each(holder.lookups) each CROSS JOIN binned other ON other.id = each.value
      WHERE other.root != holder.root)
    AND NOT EXISTS (SELECT 1 FROM record WHERE id IN (holder.id, target.id) AND effect = 'created')`;

type Lookup = { object: string; field: string; targetObject: string };

const OF_LOOKUP = 'crossing.object = ?1 AND field = ?2 AND targetObject = ?3';

/**
 * Has the targets undeleted first, and the lookups written where they are empty all the same. Gives those that cannot
 * be written, or whose records may not come back.
 */
export async function planRelinks(records: RecordStore, schema: OrgSchema): Promise<string[]> {
  records.run(CROSSINGS);
  records.run("INSERT OR IGNORE INTO link SELECT targetRoot, root, '', 'awaits', 0 FROM crossing WHERE isAcross");
  const lookups = [];
  for (const each of records.all<Lookup>('SELECT DISTINCT object, field, targetObject FROM crossing')) {
    const { object, field, targetObject } = each;
    const described = fieldNamed(await schema.describe(object), field) as Field;
    const cascades = onDeleteOf(await schema.describe(targetObject), object, described) === 'cascade';
    lookups.push({ key: [object, field, targetObject], cascades, isWritable: described.updateable });
  }
  // A child of two deleted parents may have gone with either, and then it is its lookup to the other that is lost.
  records.run('CREATE TEMP TABLE shared (id TEXT PRIMARY KEY) WITHOUT ROWID');
  for (const { key } of lookups.filter(({ cascades }) => cascades))
    records.run(
      `INSERT OR IGNORE INTO shared SELECT id FROM crossing WHERE ${OF_LOOKUP} AND isAcross AND id != root`,
      ...key,
    );

  const unsure = new Set<string>();
  for (const { key, cascades, isWritable } of lookups) {
    // One that the run deleted itself cannot come back without its parents.
    const atRisk = `${OF_LOOKUP} AND (crossing.id IN shared OR (isAcross AND ${+!cascades}))`;
    if (records.get(`SELECT 1 FROM crossing WHERE ${atRisk} AND NOT (isSure AND ${+isWritable})`, ...key))
      unsure.add(`${key[0]}.${key[1]}`);
    if (isWritable) records.run(enterRelinks(atRisk), ...key);
  }
  return [...unsure];
}

const RELINK: Partial<Change> = { sent: CLEAR, mayReturn: true, late: 'relink' };

/** A lookup that the run has changed is restored anyway. */
const enterRelinks = (
  condition: string,
): string => `INSERT INTO record (id, object, effect, state, wasGone, savedAt, changes)
  SELECT crossing.id, crossing.object, 'updated', 'deleted', 1, savedAt,
    json_array(json_set('${JSON.stringify(RELINK)}', '$.field', field, '$.old', target))
  FROM crossing CROSS JOIN record root ON root.id = crossing.root WHERE ${condition} AND isSure
  ON CONFLICT DO UPDATE SET changes = json_insert(changes, '$[#]', excluded.changes -> 0)
  WHERE obstacle IS NULL AND NOT EXISTS (SELECT 1 FROM json_each(changes) WHERE value ->> 'field' = ?2)`;
