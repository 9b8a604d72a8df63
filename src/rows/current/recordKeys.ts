import { randomUUID } from 'node:crypto';
import { searchKeyFor } from '../../mapping/comparing/sameValue.js';
import { isValue, matchKeyFor, mayMindCase } from '../../mapping/matchKey.js';
import type { BadCell } from '../../mapping/values/badCell.js';
import { shortId } from '../../model/ids.js';
import { listOf } from '../../model/listOf.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { type Field, holdsPersonAccounts } from '../../salesforce/describe.js';
import type { Resolver } from '../references/resolver.js';
import { BadRecord } from '../rounds/fillValues.js';
import type { Pass } from '../rounds/pass.js';
import type { Column, RowKey } from '../stepRows.js';
import { type CurrentRequest, type FoundRecords, type RecordReader, CurrentValues } from './currentValues.js';
import { messages } from './messages.js';

/** A cell of the key that cannot be read, or names no one parent. */
export type KeyFault = { column: Column; cell: BadCell };

/** How the rows of a pass name their records: by Id, by external Id, or by the fields of `matchOn`. */
export type RecordKeys = {
  pass: Pass;
  by: Field[];
  /** Undefined where the row names no record. */
  of(cells: string[], row: number): string[] | KeyFault | undefined;
  /** Of the records that a query finds for `key`, those that the load means. */
  meant(key: string[], found: string[][], columns: string[]): string[][];
};

/** For a pass that has an identity. `resolvers` give the parents that match columns name. */
export function recordKeysOf(pass: Pass, resolvers: Map<Column, Resolver>): RecordKeys {
  const { match } = pass;
  if (match) {
    // A person account is sent without a name and then has one, so no key with a blank name would ever find it.
    const name = holdsPersonAccounts(pass.rows.object) ? match.findIndex(([{ field }]) => field.name === 'Name') : -1;
    const noName = new BadRecord('MISSING_ARGUMENT', messages.getMessage('row.blankName'));
    const of: RecordKeys['of'] = (cells, row) => {
      const key = match.map(() => '');
      for (const [part, columns] of match.entries()) {
        for (const column of columns) {
          let cell = column.valueOf(cells, row);
          if (isValue(cell)) cell = resolvers.get(column)?.(cell, cells, row) ?? cell;
          if (typeof cell !== 'string') return { column, cell };
          if (isValue(cell)) key[part] = cell;
        }
      }
      if (name >= 0 && key[name] === '') return { column: match[name][0], cell: noName };
      return key.some(Boolean) ? key : undefined;
    };
    return { pass, by: match.map(([{ field }]) => field), of, meant: (_, found) => found };
  }

  const identity = pass.identity as Column;
  const { field } = identity;
  const exact = matchKeyFor(field);
  return {
    pass,
    by: [field],
    of(cells, row) {
      const value = identity.valueOf(cells, row);
      return isValue(value) ? listOf(value) : undefined;
    },
    // Unlike a query, an upsert minds the case of a key that is not unique.
    meant: ([value], found, columns) =>
      field.unique || field.type === 'id'
        ? found
        : found.filter((record) => exact(record[columns.indexOf(field.name)]) === exact(value)),
  };
}

/** Reads the records with some of a step's keys. The values wait beside the step's rows. */
export async function readKeys(
  org: ConnectedOrg,
  { by, pass: { rows, operation } }: RecordKeys,
  request: Pick<CurrentRequest, 'fields' | 'count' | 'keys'>,
  read: RecordReader = async (...given) => CurrentValues.read(...given),
): Promise<FoundRecords> {
  const path = `${rows.file.path}.${randomUUID()}.now`;
  return read(org, { ...request, object: rows.object, by, path, withDeleted: operation === 'undelete' });
}

/** Reads `fields` of the records that some rows name. */
export async function readRecords(
  org: ConnectedOrg,
  recordKeys: RecordKeys,
  fields: string[],
  isWanted: (row: number) => boolean,
  read?: RecordReader,
): Promise<FoundRecords> {
  const { file } = recordKeys.pass.rows;
  let count = 0;
  for (let row = 0; row < file.count; row++) if (isWanted(row)) count++;
  const keys = function* (): Generator<string[]> {
    for (const { cells, row } of file.each(isWanted)) {
      const key = recordKeys.of(cells, row);
      if (Array.isArray(key)) yield key;
    }
  };
  return readKeys(org, recordKeys, { fields, count, keys }, read);
}

/**
 * Equal for rows that `match` leads to one record, be it in the org or new. A parent counts by its Id where `resolvers`
 * know that, and else as the row names it.
 */
export function sharedKeyOf(match: Column[][], resolvers?: Map<Column, Resolver>): RowKey {
  const sources = match.flatMap((columns, part) =>
    columns.map((column) => ({ part, column, resolve: resolvers?.get(column), textOf: cellKeyFor(column) })),
  );
  const blanks = match.map(([{ field }]) => searchKeyFor(field)(''));
  const of = (cells: string[]): string => {
    let key: string[] | undefined;
    for (const { part, column, resolve, textOf } of sources) {
      const value = column.valueOf(cells, -1);
      if (typeof value !== 'string') return '';
      if (!isValue(value)) continue;
      const id = resolve?.(value, cells, -1);
      (key ??= blanks.slice())[part] = typeof id === 'string' ? shortId(id) : textOf(value);
    }
    return key ? JSON.stringify(key) : '';
  };
  return { of, match: (value) => value };
}

function cellKeyFor({ column, field, lookup, parents }: Column): (value: string) => string {
  if (!lookup && parents.length === 0) return searchKeyFor(field);
  const textOf = lookup && (mayMindCase(lookup.by) ? matchKeyFor : searchKeyFor)(lookup.by);
  return (value) => `${column} ${textOf ? textOf(value) : parents[0].key.match(value)}`;
}
