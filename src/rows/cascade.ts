import pLimit from 'p-limit';
import { IDS_IN_A_QUERY } from '../salesforce/childCounts.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { unlessRefused } from '../model/errors.js';
import { queryCount, soqlText } from '../salesforce/query.js';
import { isValue } from '../mapping/matchKey.js';
import type { StepRows } from './stepRows.js';

/** Children that a delete takes along. `count` is absent where the user may not count them. */
export type Cascade = { object: string; field: string; count?: number; isEstimate: boolean };

const MOST_IDS = 2000;

/** Bookkeeping that goes with any record, and that nobody would miss. */
const SYSTEM_CHILD =
  /(History|Share|Feed|ChangeEvent|Tag)$|^(Feed|ProcessInstance|Topic|EntitySubscription|RecordAction|FlowRecordRelation|DuplicateRecordItem|CollaborationGroupRecord)/;

/** Counts the children of the records to be deleted: exactly for a small file, and from an even sample for a large one. */
export async function countCascades(
  { object, identity, file, count }: StepRows,
  { client }: ConnectedOrg,
): Promise<Cascade[]> {
  const stride = Math.ceil(count / MOST_IDS);
  const sample = [...file.each((row) => row % stride === 0)].map(({ cells }) => identity?.valueOf(cells, -1) ?? '');
  const ids = [...new Set(sample.filter(isValue))].map(soqlText);
  const relationships = object.childRelationships.filter(
    ({ cascadeDelete, childSObject }) => cascadeDelete && !SYSTEM_CHILD.test(childSObject),
  );

  const cascades = await pLimit(4).map(relationships, async ({ childSObject, field }): Promise<Cascade> => {
    const cascade = { object: childSObject, field, isEstimate: stride > 1 };
    let children = 0;
    for (let start = 0; start < ids.length; start += IDS_IN_A_QUERY) {
      const list = ids.slice(start, start + IDS_IN_A_QUERY).join(',');
      const found = await unlessRefused(
        queryCount(client, `SELECT COUNT() FROM ${childSObject} WHERE ${field} IN (${list})`),
      );
      if (found === undefined) return cascade;
      children += found;
    }
    return { ...cascade, count: Math.round((children * count) / Math.max(sample.length, 1)) };
  });
  return cascades.filter((cascade) => cascade.count !== 0);
}
