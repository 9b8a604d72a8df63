import type { Query } from '@jetstreamapp/soql-parser-js';
import { asJson } from '../data/display.js';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import { aggregate } from '../soql/aggregate.js';
import { pathName } from '../soql/paths.js';
import { isAggregate, parseSoql, select, type QueryApi, type Selection } from '../soql/select.js';
import { json, REST, route, type Handler, type Route } from './route.js';

type JsonRecord = Record<string, unknown>;

/** The query routes of one org, which keep its open cursors. */
export function queryRoutes(): Route[] {
  const cursors = new Map<string, Selection>();

  const page = (org: Org, version: string, cursor: string, selection: Selection, start: number): object => {
    const end = start + org.settings.allowances.queryPageRows;
    const done = end >= selection.rows.length;
    if (!done) cursors.set(cursor, selection);
    return {
      totalSize: selection.rows.length,
      done,
      nextRecordsUrl: done ? undefined : `/services/data/v${version}/query/${cursor}-${end}`,
      records: selection.rows.slice(start, end).map((row) => nestedRecord(org, version, selection, row)),
    };
  };

  const first =
    (api: QueryApi): Handler =>
    (org, { query: parameters, version }) => {
      const query = parseSoql(parameters.get('q') ?? '');
      if (parameters.get('columns') === 'true') return json({ columnMetadata: columnMetadata(org, query, api) });
      if (!isAggregate(query)) return json(page(org, version, org.nextId('01g'), select(org, query, api), 0));
      const { totalSize, records } = aggregate(org, query, api);
      return json({ totalSize, done: true, records });
    };

  return [
    route('query', 'GET', `${REST}/query`, first('query')),
    route('query', 'GET', `${REST}/queryAll`, first('queryAll')),
    route('query', 'GET', `${REST}/tooling/query`, first('tooling')),
    route('query', 'GET', `${REST}/(?:tooling/)?query(?:All)?/*`, (org, { version }, locator) => {
      const [cursor, start] = locator.split('-');
      const selection = cursors.get(cursor) ?? refuse('INVALID_QUERY_LOCATOR', 'invalid query locator');
      return json(page(org, version, cursor, selection, Number(start)));
    }),
  ];
}

/** What `sf data query` asks for to head its table. */
function columnMetadata(org: Org, query: Query, api: QueryApi): object[] {
  if (isAggregate(query)) {
    return aggregate(org, query, api).names.map((name) => ({ columnName: name, displayName: name, joinColumns: [] }));
  }
  const column = ([name, ...rest]: string[]): object => ({
    columnName: name,
    displayName: name,
    joinColumns: rest.length > 0 ? [column(rest)] : [],
  });
  return select(org, query, api).paths.map((path) => column(pathName(path).split('.')));
}

export function nestedRecord({ database }: Org, version: string, { table, paths }: Selection, row: number): JsonRecord {
  const urlOf = (handle: number): string =>
    `/services/data/v${version}/sobjects/${database.tableOf(handle).name}/${database.idOf(handle)}`;
  const record: JsonRecord = { attributes: { type: table.name, url: urlOf(table.handle(row)) } };
  for (const { field, hops, get } of paths) {
    let holder: JsonRecord | null = record;
    for (const hop of hops) {
      const parent = hop.get(row) as number | null;
      const type = hop.field.referenceTo.length > 1 ? 'Name' : hop.field.referenceTo[0];
      const fresh = parent === null ? null : { attributes: { type, url: urlOf(parent) } };
      holder &&= (holder[hop.field.relationshipName!] ??= fresh) as JsonRecord | null;
    }
    if (!holder) continue;
    const isFile = field.type === 'base64';
    holder[field.name] = isFile ? `${urlOf(table.handle(row))}/${field.name}` : asJson(database, field, get(row));
  }
  return record;
}
