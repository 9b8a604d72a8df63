import pLimit from 'p-limit';
import { OrgRefusal, unlessRefused } from '../model/errors.js';
import { SKIPPED } from '../model/outcome.js';
import { countRecords } from '../salesforce/archived.js';
import { IDS_IN_A_QUERY } from '../salesforce/childCounts.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { soqlText } from '../salesforce/query.js';
import { recordIdsOf } from './current/eachRecord.js';
import type { StepRows } from './stepRows.js';

/** Children that a delete takes along. `count` is absent where the user may not count them. */
export type Cascade = { object: string; field: string; count?: number; isEstimate: boolean };

const MOST_IDS = 2000;

/** Bookkeeping that goes with any record, and that nobody would miss. */
export const SYSTEM_CHILD =
  /(History|Share|Feed|ChangeEvent|Tag)$|^(Feed|ProcessInstance|Topic|EntitySubscription|RecordAction|FlowRecordRelation|DuplicateRecordItem|CollaborationGroupRecord|AIInsight|AIRecordInsight|NetworkUserHistoryRecent)/;

function noneInView(error: unknown): number {
  if (error instanceof OrgRefusal && error.errorCode === 'INVALID_TYPE_FOR_OPERATION') return 0;
  throw error;
}

/** Counts the children of the records to be deleted: exactly for a small file, and from an even sample for a large one. */
export async function countCascades(rows: StepRows, org: ConnectedOrg): Promise<Cascade[]> {
  const [{ object, outcomes }, { client, schema }] = [rows, org];
  const count = rows.count - outcomes.tally.skipped;
  const stride = Math.ceil(count / MOST_IDS);
  const sample = new Set<number>();
  let seen = 0;
  outcomes.byRow.forEach((outcome, row) => !(outcome & SKIPPED) && seen++ % stride === 0 && sample.add(row));
  const ids = [...new Set((await recordIdsOf(rows, (row) => sample.has(row), org)).values())].map(soqlText);
  // Views such as ActivityHistory only show other objects' records.
  const views = new Set(
    (await unlessRefused(schema.objects()))?.flatMap(({ name, queryable }) => (queryable ? [] : name)),
  );
  const relationships = object.childRelationships.filter(
    ({ cascadeDelete, childSObject }) => cascadeDelete && !SYSTEM_CHILD.test(childSObject) && !views.has(childSObject),
  );

  const cascades = await pLimit(4).map(relationships, async ({ childSObject, field }): Promise<Cascade> => {
    const cascade = { object: childSObject, field, isEstimate: stride > 1 };
    let children = 0;
    for (let start = 0; start < ids.length; start += IDS_IN_A_QUERY) {
      const list = ids.slice(start, start + IDS_IN_A_QUERY).join(',');
      const found = await unlessRefused(countRecords(client, childSObject, `${field} IN (${list})`).catch(noneInView));
      if (found === undefined) return cascade;
      children += found;
    }
    return { ...cascade, count: Math.round((children * count) / Math.max(sample.size, 1)) };
  });
  return cascades.filter((cascade) => cascade.count !== 0);
}
