import { parseQuery, type FieldFunctionExpression, type FieldType, type Query } from '@jetstreamapp/soql-parser-js';
import type { Value } from '../data/column.js';
import { holdsId } from '../data/display.js';
import { folded, rowOf, type Table } from '../data/table.js';
import type { Org } from '../org.js';
import { shuffle } from '../random.js';
import { refuse } from '../refusal.js';
import { compileFilter, type Operand, type Scope } from './condition.js';
import { filterablePath, pathName, readablePath, type Path } from './paths.js';
import { filesShown, sharedWithUser } from './visibility.js';

export type QueryApi = 'query' | 'queryAll' | 'tooling';
export type Selection = { table: Table; paths: Path[]; rows: number[] };

const MOST_QUERY_CHARACTERS = 100_000;
const MOST_OFFSET = 2000;

export function parseSoql(soql: string): Query {
  if (soql.length > MOST_QUERY_CHARACTERS)
    refuse('MALFORMED_QUERY', 'SOQL statements can not be longer than 100000 characters');
  try {
    return parseQuery(soql);
  } catch (error) {
    return refuse('MALFORMED_QUERY', `unexpected token: ${(error as Error).message.slice(-200)}`);
  }
}

export function queriedTable({ database, settings }: Org, query: Query, api: QueryApi): Table {
  const table = database.find(query.sObject ?? '');
  const access = table?.type.access;
  const isSetup = access === 'setup' || access === 'tooling';
  const inApi =
    api === 'tooling'
      ? isSetup && !/^(FlowDefinitionView|DuplicateRule|FieldSecurityClassification)$/.test(table!.name)
      : access !== 'tooling';
  if (!table || !inApi || (isSetup && !settings.permissions.setup)) {
    const advice = "If you are attempting to use a custom object, be sure to append the '__c' after the entity name.";
    refuse('INVALID_TYPE', `sObject type '${query.sObject}' is not supported. ${advice}`);
  }
  if (access === 'view') refuse('INVALID_TYPE_FOR_OPERATION', `entity type ${table.name} does not support query`);
  if (table.name.endsWith('Definition') && (isAggregate(query) || /"operator":"(OR|!=)"/.test(JSON.stringify(query)))) {
    refuse('MALFORMED_QUERY', `${table.name} does not support COUNT(), GROUP BY, OR or !=`);
  }
  return table;
}

export const isAggregate = ({ fields = [], groupBy }: Query): boolean =>
  groupBy !== undefined || fields.some((field) => field.type === 'FieldFunctionExpression' && !isFieldGroup(field));

export const isFieldGroup = (field: FieldType): field is FieldFunctionExpression =>
  field.type === 'FieldFunctionExpression' && /^fields$/i.test(field.functionName);

function fieldGroup(table: Table, { limit = Infinity, where }: Query, call: string): string[] {
  const ids =
    where?.left && 'field' in where.left && /^id$/i.test(where.left.field) && 'value' in where.left
      ? [where.left.value].flat().length
      : Infinity;
  if (!/standard/i.test(call) && Math.min(limit, ids) > 200) {
    refuse('MALFORMED_QUERY', 'The SOQL FIELDS function must have a LIMIT of at most 200');
  }
  const wanted = table.fields.filter(({ custom }) => /all/i.test(call) || custom === /custom/i.test(call));
  return wanted.filter(({ readable }) => readable).map(({ name }) => name);
}

/** Runs a query that has no aggregates. */
export function select(org: Org, query: Query, api: QueryApi): Selection {
  const table = queriedTable(org, query, api);
  const paths = (query.fields ?? []).flatMap((field) => {
    if (field.type === 'Field') return readablePath(org, table, field.field);
    if (field.type === 'FieldRelationship') return readablePath(org, table, field.rawValue!);
    if (isFieldGroup(field))
      return fieldGroup(table, query, field.rawValue!).map((name) => readablePath(org, table, name));
    return refuse('MALFORMED_QUERY', 'The practice org does not support subqueries or TYPEOF in the SELECT list');
  });
  const repeated = paths.map(pathName).find((name, at, names) => names.indexOf(name) < at);
  if (repeated) refuse('INVALID_FIELD', `duplicate field selected: ${repeated}`);
  const rows = matchingRows(org, table, query, api);
  if (org.settings.quirks.shuffleQueries) shuffle(rows, org.random);
  const limit = table.name.endsWith('Definition') ? undefined : query.limit;
  return { table, paths, rows: arrange(rowScope(org, table), { ...query, limit }, rows) };
}

export function matchingRows(org: Org, table: Table, { where }: Query, api: QueryApi): number[] {
  const filter = where && compileFilter(rowScope(org, table), where);
  const rows: number[] = [];
  const archived = table.field('IsArchived');
  const isShared = sharedWithUser(org, table);
  const isShown = filesShown(org, table, filter);
  const hidden = org.settings.quirks.purgedRowsShown ? ['gone'] : ['gone', 'purged'];
  const consider = (row: number): void => {
    const visible =
      api === 'queryAll'
        ? !hidden.includes(table.fate(row))
        : table.isLive(row) && !(archived && table.get(row, archived));
    if (visible && isShared(row) && isShown(row) && (!filter || filter.test(row))) rows.push(row);
  };
  if (filter?.candidates) Uint32Array.from(new Set(filter.candidates())).sort().forEach(consider);
  else for (let row = 0; row < table.size; row++) consider(row);
  return rows;
}

export function rowScope(org: Org, table: Table): Scope<number> {
  const { database } = org;
  const ownRow = (handle: Value): number[] =>
    Number.isInteger(handle) && database.tableOf(Number(handle)) === table ? [rowOf(Number(handle))] : [];
  return {
    database,
    operand(expression): Operand<number> {
      const { field, hops, get } = filterablePath(database, table, expression);
      if (hops.length > 0) return { field, get };
      if (field.type === 'id') return { field, get, find: ownRow };
      const indexed = (holdsId(field) || field.idLookup || field.name === 'Name') && !table.formulas[field.index];
      return { field, get, find: indexed ? (value) => table.rowsWith(field, value) : undefined };
    },
    subquery(query) {
      if (/^ContentDocumentLink$/i.test(query.sObject!) && !org.settings.quirks.linksInSemiJoins) {
        refuse('MALFORMED_QUERY', "Entity 'ContentDocumentLink' is not supported for semi join inner selects");
      }
      const { paths, rows } = select(org, query, 'query');
      return rows.map(paths[0].get).filter((value) => value !== null);
    },
  };
}

/** Applies ORDER BY, OFFSET and LIMIT. */
export function arrange<Row>(
  scope: Scope<Row>,
  { orderBy = [], offset = 0, limit = Infinity }: Query,
  rows: Row[],
): Row[] {
  if (offset > MOST_OFFSET) refuse('NUMBER_OUTSIDE_VALID_RANGE', `Maximum SOQL offset allowed is ${MOST_OFFSET}`);
  // The sort is stable, so sorting by the last key first gives the order of all of them.
  for (const clause of [orderBy].flat().reverse()) {
    const { get } = scope.operand('field' in clause ? clause.field : clause.fn.rawValue!);
    const direction = clause.order === 'DESC' ? -1 : 1;
    const nulls = clause.nulls === 'LAST' ? 1 : -1;
    const keyed = rows.map((row) => ({ row, key: folded(get(row)) }));
    keyed.sort(({ key: one }, { key: other }) =>
      one === other ? 0 : one === null ? nulls : other === null ? -nulls : one < other ? -direction : direction,
    );
    rows = keyed.map(({ row }) => row);
  }
  return rows.slice(offset, offset + limit);
}
