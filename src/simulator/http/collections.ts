import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import { notFound, refuse } from '../refusal.js';
import { saveInCall, type Saved } from '../saving/call.js';
import { errorParts } from '../saving/cells.js';
import type { Field } from '../schema/schema.js';
import { readablePath } from '../soql/paths.js';
import { isRecord, rowsOf, writableTable, type JsonRecord, type Saving } from './jsonRows.js';
import { readEntity } from './multipart.js';
import { nestedRecord } from './query.js';
import { visibleRow } from './rest.js';
import { json, parseJson, REST, route, type Reply, type Request } from './route.js';

const BASE = `${REST}/composite/sobjects`;
const MOST = { records: 200, runs: 10, retrieved: 2000 };
const SETUP_OBJECTS = ['User', 'UserRole', 'Group', 'GroupMember'];

export const collectionRoutes = [
  route('save', 'POST', BASE, (org, request) => write(org, request, { operation: 'insert' })),
  route('save', 'PATCH', BASE, (org, request) => write(org, request, { operation: 'update' })),
  route('save', 'PATCH', `${BASE}/*/*`, (org, request, object, key) => {
    const table = writableTable(org, object);
    if (Number(request.version) < 46) throw notFound();
    return write(org, request, { operation: 'upsert', table, key: upsertKey(table, key) });
  }),
  route('save', 'DELETE', BASE, remove),
  route('record', 'GET', `${BASE}/*`, (org, request, object) => {
    const [ids, fields] = ['ids', 'fields'].map((name) => request.query.get(name)?.split(','));
    return retrieve(org, request, object, { ids, fields });
  }),
  route('record', 'POST', `${BASE}/*`, (org, request, object) =>
    retrieve(org, request, object, parseJson(request.body)),
  ),
];

export function upsertKey(table: Table, name: string): Field {
  const key = table.field(name);
  return key?.idLookup
    ? key
    : refuse('NOT_FOUND', `Provided external ID field does not exist or is not accessible: ${name}`, 404);
}

export function refuseTooMany({ length }: unknown[], most = MOST.records): void {
  if (length > most)
    refuse('EXCEEDED_ID_LIMIT', `record limit reached. cannot submit more than ${most} records into this call`);
}

async function write(org: Org, request: Request, saving: Omit<Saving, 'table'> & Partial<Saving>): Promise<Reply> {
  const { entity, files } = readEntity<{ records: unknown[]; allOrNone: unknown }>(request);
  const { records } = entity;
  if (!Array.isArray(records) || !records.every(isRecord)) refuse('JSON_PARSER_ERROR', 'Expected an array of records');
  const typed = records.map((record): [Table, JsonRecord] => {
    const { type, binaryPartName, binaryPartNameAlias } = record.attributes ?? {};
    const table = writableTable(org, type);
    if (saving.table && table !== saving.table)
      refuse('INVALID_TYPE', `Every record must be of type ${saving.table.name}`);
    return [table, binaryPartNameAlias ? { ...record, [binaryPartNameAlias]: `#${binaryPartName}` } : record];
  });
  return save(org, request, { ...saving, files }, typed, String(entity.allOrNone) === 'true');
}

async function remove(org: Org, request: Request): Promise<Reply> {
  const ids = request.query.get('ids')?.split(',') ?? refuse('MISSING_ARGUMENT', 'ids is required');
  // Any object will do to refuse an Id that names none.
  const tableOf = (id: string): Table => org.database.tableOfId(id) ?? org.database.table('Account');
  const typed = ids.map((Id): [Table, JsonRecord] => [tableOf(Id), { Id }]);
  return save(org, request, { operation: 'delete' }, typed, request.query.get('allOrNone') === 'true');
}

async function save(
  org: Org,
  request: Request,
  saving: Omit<Saving, 'table'>,
  typed: Array<[Table, JsonRecord]>,
  allOrNone: boolean,
): Promise<Reply> {
  if (Number(request.version) < 42) throw notFound();
  refuseTooMany(typed);
  const runs: Array<{ table: Table; records: JsonRecord[] }> = [];
  for (const [table, record] of typed) {
    if (runs.at(-1)?.table !== table) runs.push({ table, records: [] });
    runs.at(-1)!.records.push(record);
  }
  if (runs.length > MOST.runs)
    refuse('INVALID_BATCH_REQUEST', `Cannot have more than ${MOST.runs} chunks in a single operation.`);
  if (runs.length > 1 && runs.some(({ table }) => SETUP_OBJECTS.includes(table.name))) {
    refuse('MIXED_DML_OPERATION', 'A setup object cannot be saved together with another object');
  }
  const parts = runs.map(({ table, records }) => rowsOf(org, request, { ...saving, table }, records));
  const saved = await saveInCall(
    org,
    parts.map((rows) => () => rows),
    allOrNone,
  );
  return json(saved.map((one) => saveResult(one, saving.operation === 'upsert')));
}

export const saveResult = ({ id, error, created }: Saved, isUpsert: boolean): object => ({
  id,
  success: !error,
  errors: error ? [errorParts(error)] : [],
  created: isUpsert && !error ? created : undefined,
});

function retrieve(
  org: Org,
  { version }: Request,
  object: string,
  { ids, fields }: { ids?: string[]; fields?: string[] },
): Reply {
  const table = org.database.find(object);
  if (!table) throw notFound();
  if (!ids?.length || !fields?.length) refuse('MISSING_ARGUMENT', 'ids and fields are required');
  refuseTooMany(ids, MOST.retrieved);
  const selection = { table, paths: fields.map((name) => readablePath(org, table, name)), rows: [] };
  const rows = ids.map((id) => visibleRow(org, table, id));
  return json(rows.map((row) => (row === undefined ? null : nestedRecord(org, version, selection, row))));
}
