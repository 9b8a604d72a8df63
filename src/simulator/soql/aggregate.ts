import type { Query } from '@jetstreamapp/soql-parser-js';
import type { Value } from '../data/column.js';
import { asJson } from '../data/display.js';
import { folded } from '../data/table.js';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import { compileFilter, type Operand, type Scope } from './condition.js';
import { arrange, matchingRows, queriedTable, rowScope, type QueryApi } from './select.js';

type Aggregation = { totalSize: number; names: string[]; records: object[] };
type Group = number[];
type Present = Array<NonNullable<Value>>;

const MOST_GROUPS = 2000;
const FUNCTIONS: Record<string, ((values: Present) => Value) | undefined> = {
  COUNT: (values) => values.length,
  COUNT_DISTINCT: (values) => new Set(values.map(folded)).size,
  SUM: (values) => (values.length > 0 ? values.reduce((sum: number, value) => sum + Number(value), 0) : null),
  MIN: (values) => (values.length > 0 ? values.reduce((least, value) => (value < least ? value : least)) : null),
  MAX: (values) => (values.length > 0 ? values.reduce((most, value) => (value > most ? value : most)) : null),
};

/** Runs a query with aggregates. `SELECT COUNT()` has a size but no records. */
export function aggregate(org: Org, query: Query, api: QueryApi): Aggregation {
  const table = queriedTable(org, query, api);
  const rows = matchingRows(org, table, query, api);
  const selected = (query.fields ?? []).map((field) => ({
    expression: ('rawValue' in field ? field.rawValue : 'field' in field ? field.field : undefined) ?? '',
    alias: 'alias' in field ? field.alias : undefined,
  }));
  if (/^count\(\)$/i.test(selected[0].expression)) {
    return { totalSize: Math.min(rows.length, query.limit ?? Infinity), names: [], records: [] };
  }

  const names = [query.groupBy ?? []].flat().map((clause) => ('field' in clause ? clause.field : clause.fn.rawValue!));
  const scope = groupScope(rowScope(org, table), names);
  const keys = names.map((name) => rowScope(org, table).operand(name).get);
  const keyOf = (row: number): Value =>
    keys.length === 1 ? folded(keys[0](row)) : JSON.stringify(keys.map((get) => folded(get(row))));
  let groups = names.length > 0 ? [...Map.groupBy(rows, keyOf).values()] : [rows];
  if (query.having) groups = groups.filter(compileFilter(scope, query.having).test);
  groups = arrange(scope, query, groups);
  if (groups.length > MOST_GROUPS) {
    refuse(
      'EXCEEDED_ID_LIMIT',
      'Aggregate query does not support queryMore(), use LIMIT to restrict the results to a single batch',
    );
  }

  let unnamed = 0;
  const columns = selected.map(({ expression, alias }) => {
    const operand = scope.operand(expression);
    return { ...operand, name: alias ?? (expression.includes('(') ? `expr${unnamed++}` : operand.field.name) };
  });
  const records = groups.map((group) => ({
    attributes: { type: 'AggregateResult' },
    ...Object.fromEntries(columns.map(({ name, field, get }) => [name, asJson(org.database, field, get(group))])),
  }));
  return { totalSize: records.length, names: columns.map(({ name }) => name), records };
}

function groupScope(rows: Scope<number>, groupedBy: string[]): Scope<Group> {
  const operand = (expression: string): Operand<Group> => {
    const [, name, argument] = /^(\w+)\((.+)\)$/.exec(expression) ?? [];
    const { field, get } = rows.operand(argument ?? expression);
    if (!name) {
      if (!groupedBy.some((grouped) => folded(grouped) === folded(expression))) {
        refuse('MALFORMED_QUERY', `Field must be grouped or aggregated: ${expression}`);
      }
      return { field, get: (group) => get(group[0]) };
    }
    const reduce =
      FUNCTIONS[name.toUpperCase()] ?? refuse('MALFORMED_QUERY', `The practice org does not support ${name}()`);
    return {
      field: /^count/i.test(name) ? { ...field, type: 'int' } : field,
      get: (group) => reduce(group.map(get).filter((value) => value !== null)),
    };
  };
  return { ...rows, operand };
}
