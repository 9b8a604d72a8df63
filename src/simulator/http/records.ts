import type { Org } from '../org.js';
import { saveInCall } from '../saving/call.js';
import { errorParts } from '../saving/cells.js';
import type { Operation } from '../saving/change.js';
import { saveResult, upsertKey } from './collections.js';
import { rowsOf, writableTable, type JsonRecord } from './jsonRows.js';
import { readEntity } from './multipart.js';
import { empty, json, REST, route, type Reply, type Request } from './route.js';

const OBJECT = `${REST}/sobjects/*`;

/** Saving one record at a time. */
export const recordRoutes = [
  route('upload', 'POST', `${REST}/sobjects/(ContentVersion|Attachment)`, (org, request, object) =>
    saveOne(org, request, object, 'insert'),
  ),
  route('save', 'POST', OBJECT, (org, request, object) => saveOne(org, request, object, 'insert')),
  route('save', 'PATCH', `${OBJECT}/*`, (org, request, object, Id) => saveOne(org, request, object, 'update', { Id })),
  route('save', 'DELETE', `${OBJECT}/*`, (org, request, object, Id) => saveOne(org, request, object, 'delete', { Id })),
  route('save', 'PATCH', `${OBJECT}/*/*`, (org, request, object, key, value) =>
    saveOne(org, request, object, 'upsert', { [key]: decodeURIComponent(value) }),
  ),
];

async function saveOne(
  org: Org,
  request: Request,
  object: string,
  operation: Operation,
  named: JsonRecord = {},
): Promise<Reply> {
  const table = writableTable(org, object);
  const key = operation === 'upsert' ? upsertKey(table, Object.keys(named)[0]) : undefined;
  const { entity, files } = operation === 'delete' ? { entity: {}, files: {} } : readEntity<JsonRecord>(request);
  const fileFields = Object.fromEntries(Object.keys(files).map((name) => [name, `#${name}`]));
  const rows = rowsOf(org, request, { table, operation, key, files }, [{ ...entity, ...fileFields, ...named }]);
  const [saved] = await saveInCall(org, [() => rows], false);
  if (saved.error) {
    const { statusCode, message, fields } = errorParts(saved.error);
    return json([{ message, errorCode: statusCode, fields }], statusCode === 'ENTITY_IS_DELETED' ? 404 : 400);
  }
  if (operation === 'update' || operation === 'delete') return empty(204);
  return json(saveResult(saved, operation === 'upsert'), saved.created ? 201 : 200);
}
