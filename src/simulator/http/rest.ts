import { isId } from '../data/ids.js';
import { rowOf, type Table } from '../data/table.js';
import type { Org } from '../org.js';
import { notFound, refuse } from '../refusal.js';
import { readablePath } from '../soql/paths.js';
import { sharedWithUser } from '../soql/visibility.js';
import { nestedRecord } from './query.js';
import { json, reply, REST, route, type Reply, type Request } from './route.js';

export const restRoutes = [
  route('limits', 'GET', `${REST}/limits`, limits),
  route('limits', 'GET', `${REST}/limits/recordCount`, recordCounts),
  route('record', 'GET', `${REST}/sobjects/*/*`, (org, { version }, object, id) => {
    const [table, row] = recordOf(org, object, id);
    const paths = table.fields.filter(({ readable }) => readable).map(({ name }) => readablePath(org, table, name));
    return json(nestedRecord(org, version, { table, paths, rows: [row] }, row));
  }),
  route('download', 'GET', `${REST}/sobjects/*/*/(Body|VersionData)`, (org, _, object, id, field) => {
    const [table, row] = recordOf(org, object, id);
    return reply('application/octetstream', org.database.files.read(table.read(row, field)));
  }),
];

export function visibleRow(org: Org, table: Table, id: string): number | undefined {
  const { database } = org;
  const handle = isId(id) ? database.handleOf(id) : undefined;
  if (handle === undefined || !database.isLive(handle) || database.tableOf(handle) !== table) return undefined;
  return sharedWithUser(org, table)(rowOf(handle)) ? rowOf(handle) : undefined;
}

function recordOf(org: Org, object: string, id: string): [Table, number] {
  const table = org.database.find(object);
  const row = table && visibleRow(org, table, id);
  if (row === undefined) throw notFound();
  return [table!, row];
}

function requireLimitsPermission({ settings }: Org): void {
  if (!settings.permissions.limits) refuse('API_DISABLED_FOR_ORG', 'limits resource is not enabled', 403);
}

function limits(org: Org): Reply {
  requireLimitsPermission(org);
  const { database, jobs } = org;
  const { allowances, quirks } = org.settings;
  const limit = (most: number, used: number): object => ({
    Max: Math.ceil(most),
    Remaining: Math.max(0, Math.ceil(most) - Math.floor(used)),
  });
  const byApp = quirks.nestedLimits && { 'Salesforce CLI': { Max: 0, Remaining: 0 } };
  return json({
    ContentPublicationLimit: limit(allowances.publications, allowances.publicationsUsed),
    DailyApiRequests: { ...limit(allowances.apiCalls, allowances.apiCallsUsed), ...byApp },
    DailyBulkApiBatches: { ...limit(allowances.batches, allowances.batchesUsed), ...byApp },
    DailyBulkV2QueryFileStorageMB: limit(976_562, 0),
    DailyBulkV2QueryJobs: limit(10_000, [...jobs.values()].filter(({ type }) => type === 'V2Query').length),
    DataStorageMB: limit(allowances.storageMb, database.storedKb / 1024),
    FileStorageMB: limit(allowances.fileStorageMb, database.storedFileBytes / 2 ** 20),
  });
}

function recordCounts(org: Org, { query }: Request): Reply {
  requireLimitsPermission(org);
  const wanted = query.get('sObjects')?.toLowerCase().split(',');
  const tables = org.database.tables.filter(
    ({ name, type, liveCount }) => liveCount > 0 && !type.access && (wanted?.includes(name.toLowerCase()) ?? true),
  );
  return json({ sObjects: tables.map(({ name, liveCount }) => ({ count: liveCount, name })) });
}
