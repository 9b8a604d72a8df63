import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import { saveInCall, type Part } from '../saving/call.js';
import { errorParts, ROLLED_BACK } from '../saving/cells.js';
import { refuseTooMany } from './collections.js';
import { childRelationshipName } from './describe.js';
import { isRecord, rowsOf, writableTable, type JsonRecord } from './jsonRows.js';
import { json, parseJson, REST, route, type Reply, type Request } from './route.js';

/** `parent` is a position among the records before this one. */
type Node = { record: JsonRecord; parent?: { at: number; lookup: string } };
type Level = { table: Table; nodes: Node[] };

export const treeRoutes = [route('save', 'POST', `${REST}/composite/tree/*`, insertTree)];

async function insertTree(org: Org, request: Request, object: string): Promise<Reply> {
  const levels = flatten(org, writableTable(org, object), parseJson<JsonRecord>(request.body));
  const references = levels.flatMap(({ nodes }) => nodes.map(({ record }) => record.attributes?.referenceId));
  refuseTooMany(references);
  if (references.includes(undefined) || new Set(references).size < references.length) {
    refuse('INVALID_INPUT', 'Each record needs a referenceId of its own');
  }
  const parts = levels.map(({ table, nodes }): Part => (earlier) => {
    const records = nodes.map(({ record, parent }) =>
      parent ? { ...record, [parent.lookup]: earlier[parent.at]?.id ?? null } : record,
    );
    return rowsOf(org, request, { table, operation: 'insert' }, records);
  });
  const saved = await saveInCall(org, parts, true);
  const failures = saved.flatMap(({ error }, at) =>
    error && error !== ROLLED_BACK.text ? [{ referenceId: references[at], errors: [errorParts(error)] }] : [],
  );
  if (failures.length > 0) return json({ hasErrors: true, results: failures }, 400);
  return json({ hasErrors: false, results: saved.map(({ id }, at) => ({ referenceId: references[at], id })) }, 201);
}

function recordsIn({ records }: JsonRecord): JsonRecord[] {
  return Array.isArray(records) && records.every(isRecord)
    ? records
    : refuse('JSON_PARSER_ERROR', 'Expected an array of records');
}

/** Parents before their children. */
function flatten({ database }: Org, root: Table, body: JsonRecord): Level[] {
  const levels: Level[] = [{ table: root, nodes: recordsIn(body).map((record) => ({ record })) }];
  let at = 0;
  for (const { table, nodes } of levels) {
    for (const { child, field } of database.childrenOf(table)) {
      const name = childRelationshipName(table, { child, field }) ?? '';
      const children = nodes.flatMap(({ record }, position) => {
        const nested = record[name];
        if (!isRecord(nested)) return [];
        delete record[name];
        return recordsIn(nested).map((one) => ({ record: one, parent: { at: at + position, lookup: field.name } }));
      });
      if (children.length > 0) levels.push({ table: child, nodes: children });
    }
    at += nodes.length;
  }
  return levels;
}
