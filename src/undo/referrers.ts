import { OrgRefusal, unlessRefused } from '../model/errors.js';
import { longId } from '../model/ids.js';
import { countRecords, withArchived } from '../salesforce/archived.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Field, ObjectDescribe } from '../salesforce/describe.js';
import { fetchRecords, isPassingRefusal } from '../salesforce/query/fetchRecords.js';
import { MOST_ROWS_BY_REST, type OnRecord } from '../salesforce/query/rowReader.js';
import { streamQuery } from '../salesforce/query/streamQuery.js';
import { query } from '../salesforce/query.js';
import { childLookupsOf } from './cascades.js';
import { messages } from './messages.js';
import { IS_READ, onDeleteOf } from './readRecords.js';
import type { RecordStore } from './recordStore.js';
import { STAMPS, type Stamps, stampsOf } from './stamps.js';

/** Up to here, asking about the records takes no more calls than asking whether any record has the lookup. */
export const FEW_RECORDS = 400;

/** With more, most are likely to be the children of other records. */
const MOST_CHILDREN_FOR_AN_ID = 5;

type Parent = { savedAt: number; createdAt: number | null };

export type Judging = {
  records: RecordStore;
  org: ConnectedOrg;
  /** That user's saves may be the run's. */
  isOurs(userId?: string | null): boolean;
  /** A created record stays, for the sake of one that refers to it. */
  keep(id: string, referrer: string): void;
};

/**
 * Finds the records outside the run that refer to those it created. What automation made during the run's saves is the
 * run's, and where it would go with its parent, it is asked about in turn. Gives the objects that could not be asked.
 */
export async function findReferrers(judging: Judging): Promise<string[]> {
  const { records, org } = judging;
  const unasked = new Set<string>();
  const lastEntry = (): number => records.get<{ last: number }>('SELECT max(rowid) last FROM record')?.last ?? 0;

  for (let from = 0, to; from < (to = lastEntry()); from = to) {
    // The pluses keep SQLite from starting every page at `from`.
    const doomed = `effect IN ('created', 'incidental') AND state = 'live' AND +rowid > ${from} AND +rowid <= ${to}`;
    for (const name of records.objects(doomed)) {
      const parent = await org.schema.describe(name);
      const ids = records.ids(`object = ? AND ${doomed}`, name);
      for (const { child, field } of await childLookupsOf(org.schema, parent.childRelationships)) {
        const askWithout = async (hidden: string[]): Promise<boolean> =>
          askChildren(judging, { parent, child, field, hidden }, ids).then(() => true, refusedForGood(child));
        if (!(await askWithout([])) && !(await askWithout(STAMPS))) unasked.add(child.name);
      }
    }
  }
  return [...unasked];
}

/** Many of an org's own objects take no such query. One that has only had no time for it may hold others' work. */
const refusedForGood =
  ({ name }: ObjectDescribe) =>
  (error: unknown): false => {
    if (!(error instanceof OrgRefusal)) throw error;
    if (isPassingRefusal(error)) throw messages.createError('error.childrenUnknown', [name, error.message]);
    return false;
  };

type Question = { parent: ObjectDescribe; child: ObjectDescribe; field: Field; hidden: string[] };

type Ids = ReturnType<RecordStore['ids']>;

/** Gives the children of the records with `ids`, and perhaps those of others, or some twice. */
async function fetchChildren(
  org: ConnectedOrg,
  { parent, child, field }: Question,
  fields: string[],
  ids: Ids,
  onRecord: OnRecord,
): Promise<void> {
  const object = child.name;
  const scope = withArchived(object);
  if (ids.count > FEW_RECORDS && !scope.allRows) {
    const any = await unlessRefused(query(org.client, `SELECT Id FROM ${object} WHERE ${field.name} != null LIMIT 1`));
    if (any?.length === 0) return;
  }
  // Lists of a million Ids take hundreds of jobs, and files' links cannot be read without a filter on their parents.
  if (ids.count > MOST_ROWS_BY_REST) {
    const underAny = `${field.name} IN (SELECT Id FROM ${parent.name})`;
    const count = await unlessRefused(countRecords(org.client, object, underAny));
    if (count === 0) return;
    const { where, allRows } = withArchived(object, underAny);
    const readAll = async (): Promise<true> => {
      await streamQuery(org, { object, fields, clauses: `WHERE ${where}`, count, allRows }, onRecord);
      return true;
    };
    if (count !== undefined && count <= ids.count * MOST_CHILDREN_FOR_AN_ID && (await unlessRefused(readAll()))) return;
  }
  await fetchRecords(org, { object, by: field, fields, ...scope, ...ids }, onRecord);
}

async function askChildren(judging: Judging, question: Question, ids: Ids): Promise<void> {
  const { records, org } = judging;
  const { parent, child, field, hidden } = question;
  const [stamps, onDelete] = [stampsOf(child, hidden), onDeleteOf(parent, child.name, field)];
  await fetchChildren(org, question, ['Id', field.name, ...stamps.fields], ids, (cells) => {
    if (!cells[1]) return;
    const [id, parentId] = [longId(cells[0]), longId(cells[1])];
    const doomed = records.get<Parent>(
      "SELECT * FROM record WHERE id = ? AND effect IN ('created', 'incidental')",
      parentId,
    );
    // The run's own records have been read already.
    if (!doomed || records.get(`SELECT 1 FROM record WHERE id = ? AND ${IS_READ}`, id)) return;
    const found = stamps.of(cells);
    if (!isByAutomation(judging, id, found, doomed, onDelete)) return judging.keep(parentId, id);
    if (onDelete !== 'cascade') return;
    const insert =
      "INSERT OR IGNORE INTO record (id, object, effect, state, savedAt, createdAt) VALUES (?, ?, 'incidental', 'live', ?, ?)";
    records.run(insert, id, child.name, doomed.savedAt, found.createdAt);
    if (id !== parentId) records.run('REPLACE INTO link VALUES (?, ?, ?, ?, 1)', parentId, id, field.name, onDelete);
  });
}

/** A record that was there before its parent is never left to a cascade, and nor is one without stamps. */
function isByAutomation(judging: Judging, id: string, child: Stamps, parent: Parent, onDelete: string): boolean {
  const isKnown = judging.records.get(
    "SELECT 1 FROM later WHERE id = ?1 UNION SELECT 1 FROM record WHERE id = ?1 AND effect != 'incidental'",
    id,
  );
  const { createdAt, createdBy, modifiedAt, modifiedBy = createdBy } = child;
  const isNew = (createdAt ?? Infinity) >= (parent.createdAt ?? 0);
  return (
    !isKnown &&
    (modifiedAt ?? createdAt ?? Infinity) <= parent.savedAt &&
    judging.isOurs(modifiedBy) &&
    (isNew || onDelete !== 'cascade')
  );
}
