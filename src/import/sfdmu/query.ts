import { composeQuery, parseQuery } from '@jetstreamapp/soql-parser-js';
import { messages } from '../messages.js';

export type ScriptQuery = {
  object: string;
  /** Fields and keywords, as written. */
  selected: string[];
  /** The one object that a polymorphic lookup is to point at, by the lookup's name in lower case. */
  pins: Map<string, string>;
  where?: string;
  limit?: number;
  isOrdered: boolean;
  /** The parts that no plan can express. */
  unsupported: string[];
};

/** Taken as written, since the library loses a repeated NOT when it writes a condition back. */
const CONDITION = /\bWHERE\b((?:'(?:\\.|[^'\\])*'|.)*?)(?:\bORDER\s+BY\s.*|\bLIMIT\s+\d+)?$/is;

export function parseScriptQuery(text: string): ScriptQuery {
  const soql = text.trim().replace(/\s*;$/, '');
  const pins = new Map<string, string>();
  const unpinned = (select: string): string =>
    select.replace(/(\w+)\$(\w+)/g, (_, field: string, object: string) => {
      pins.set(field.toLowerCase(), object);
      return field;
    });
  let query;
  try {
    query = parseQuery(soql.replace(/^.*?\sFROM\s/is, unpinned));
  } catch (error) {
    throw messages.createError('error.malformedQuery', [(error as Error).message.split('\n')[0]]);
  }
  const { sObject = '', fields = [], where, limit, orderBy, ...rest } = query;
  const isPlain = ({ type }: { type: string }): boolean => type === 'Field' || type === 'FieldRelationship';
  return {
    object: sObject,
    // SFDMU passes over a parent's fields.
    selected: fields.flatMap((field) => (field.type === 'Field' ? field.field : [])),
    pins,
    where: where && CONDITION.exec(soql)?.[1].trim(),
    limit,
    isOrdered: orderBy !== undefined,
    unsupported: [
      ...Object.keys(rest).map((clause) =>
        clause
          .replace(/^sObject/, '')
          .replace(/\B[A-Z]/g, ' $&')
          .toUpperCase(),
      ),
      ...fields.filter((field) => !isPlain(field)).map((field) => composeQuery({ fields: [field] }).trim()),
    ],
  };
}
