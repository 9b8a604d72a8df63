import type { HavingClause, Query, WhereClause } from '@jetstreamapp/soql-parser-js';
import type { Value } from '../data/column.js';
import type { Database } from '../data/database.js';
import { folded } from '../data/table.js';
import { refuse } from '../refusal.js';
import type { Field } from '../schema/schema.js';
import { likePattern, literalValue } from './literals.js';

export type Operand<Row> = {
  field: Field;
  get: (row: Row) => Value;
  /** The rows that hold a value, where an index knows them. */
  find?: (value: Value) => Row[];
};

/** `candidates`, where present, spares a scan: no other row can pass the test. `keys` are the fields held to given values. */
export type Filter<Row> = { test: (row: Row) => boolean; candidates?: () => Row[]; keys?: string[] };

export type Scope<Row> = {
  database: Database;
  operand(expression: string): Operand<Row>;
  subquery(query: Query): Value[];
};

type Comparison = {
  field?: string;
  fn?: { rawValue?: string };
  operator?: string;
  value?: string | string[];
  valueQuery?: Query;
  openParen?: number;
  closeParen?: number;
};
type Link = { left: Comparison | null; operator?: string; right?: Link };

/** The parser gives a chain with counts of parentheses; this makes a tree of it. */
export function compileFilter<Row>(scope: Scope<Row>, clause: WhereClause | HavingClause): Filter<Row> {
  const tokens: Array<string | Comparison> = [];
  for (let link: Link | undefined = clause; link; link = link.right) {
    const { left, operator } = link;
    tokens.push(...'('.repeat(left?.openParen ?? 0), ...(left?.operator ? [left] : []));
    tokens.push(...')'.repeat(left?.closeParen ?? 0), ...(operator ? [operator] : []));
  }
  const term = (): Filter<Row> => {
    const token = tokens.shift();
    if (typeof token === 'object') return compare(scope, token);
    if (token === 'NOT') {
      const { test } = term();
      return { test: (row) => !test(row) };
    }
    const inner = expression();
    tokens.shift();
    return inner;
  };
  const expression = (): Filter<Row> => {
    const terms = [term()];
    const joiner = tokens[0];
    while (tokens[0] === 'AND' || tokens[0] === 'OR') {
      const token = tokens.shift() as string;
      if (token !== joiner) refuse('MALFORMED_QUERY', `unexpected token: ${token}`);
      terms.push(term());
    }
    return joiner === 'OR' ? anyOf(terms) : allOf(terms);
  };
  return expression();
}

const allOf = <Row>(terms: Array<Filter<Row>>): Filter<Row> => ({
  test: (row) => terms.every(({ test }) => test(row)),
  candidates: terms.find(({ candidates }) => candidates)?.candidates,
  keys: terms.flatMap(({ keys = [] }) => keys),
});

const anyOf = <Row>(terms: Array<Filter<Row>>): Filter<Row> => ({
  test: (row) => terms.some(({ test }) => test(row)),
  candidates: terms.every(({ candidates }) => candidates) ? () => terms.flatMap((one) => one.candidates!()) : undefined,
});

function compare<Row>(scope: Scope<Row>, { field: name, fn, operator, value, valueQuery }: Comparison): Filter<Row> {
  const { field, get, find } = scope.operand(name ?? fn?.rawValue ?? '');
  const literals = [value ?? []].flat();
  if (operator?.toUpperCase() === 'LIKE') {
    const pattern = likePattern(literals[0]);
    return { test: (row) => get(row) !== null && pattern.test(String(get(row))) };
  }
  const fold = field.caseSensitive ? (one: Value): Value => one : folded;
  const values = valueQuery
    ? scope.subquery(valueQuery)
    : literals.map((one) => literalValue(scope.database, field, one));
  const wanted = new Set(values.map(fold));
  const [bound] = wanted;
  const ordered = (holds: (found: NonNullable<Value>, limit: NonNullable<Value>) => boolean): Filter<Row> => ({
    test(row) {
      const found = fold(get(row));
      return found !== null && bound !== null && holds(found, bound);
    },
  });
  switch (operator?.toUpperCase()) {
    case '=':
    case 'IN':
      return {
        test: (row) => wanted.has(fold(get(row))),
        candidates: find && !wanted.has(null) ? () => [...wanted].flatMap(find) : undefined,
        keys: wanted.has(null) || name?.includes('.') ? [] : [field.name],
      };
    case '!=':
    case '<>':
    case 'NOT IN':
      return { test: (row) => !wanted.has(fold(get(row))) };
    case '<':
      return ordered((found, limit) => found < limit);
    case '<=':
      return ordered((found, limit) => found <= limit);
    case '>':
      return ordered((found, limit) => found > limit);
    case '>=':
      return ordered((found, limit) => found >= limit);
    default:
      return refuse('MALFORMED_QUERY', `The practice org does not support the operator ${operator}`);
  }
}
