import type { Value } from '../data/column.js';
import type { Database } from '../data/database.js';
import { holdsId } from '../data/display.js';
import { isId, serialOf } from '../data/ids.js';
import { MOST_TABLES } from '../data/table.js';
import { refuse } from '../refusal.js';
import { isDecimal, type Field } from '../schema/schema.js';

const MOST_LITERAL_CHARACTERS = 4000;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', '"': '"', "'": "'", '\\': '\\' };

const unescaped = (letter: string): string =>
  ESCAPES[letter.toLowerCase()] ??
  refuse('MALFORMED_QUERY', `Invalid string literal: illegal character sequence '\\${letter}'`);

/** A literal in the form in which the field's values are kept. */
export function literalValue(database: Database, field: Field, literal: string): Value {
  if (/^null$/i.test(literal)) return field.type === 'boolean' ? false : null;
  const quoted = literal.startsWith("'");
  const expect = (type: string, fits: boolean): void => {
    if (fits) return;
    const quotes = type === 'string' ? 'should be enclosed in quotes' : 'should not be enclosed in quotes';
    refuse(
      'INVALID_FIELD',
      `value of filter criterion for field '${field.name}' must be of type ${type} and ${quotes}`,
    );
  };
  if (isDecimal(field) || field.type === 'int') {
    expect('double', /^[+-]?[\d.]+$/.test(literal));
    return Number(literal);
  }
  switch (field.type) {
    case 'boolean':
      expect('boolean', /^(true|false)$/i.test(literal));
      return literal.length === 4;
    case 'datetime':
      expect('dateTime', /^\d{4}-\d\d-\d\dT/.test(literal));
      return Date.parse(literal);
    case 'date':
      expect('date', /^\d{4}-\d\d-\d\d$/.test(literal));
      return literal;
  }
  expect('string', quoted);
  const text = literal.slice(1, -1).replace(/\\(.)/gs, (_, letter: string) => unescaped(letter));
  if (text.length > MOST_LITERAL_CHARACTERS) refuse('MALFORMED_QUERY', 'String literal is longer than 4000 characters');
  if (text === '') return null;
  return holdsId(field) ? idValue(database, text) : text;
}

/** An Id that names no record gets a fraction, which equals no handle but still sorts among them. */
function idValue(database: Database, id: string): number {
  if (!isId(id)) refuse('INVALID_QUERY_FILTER_OPERATOR', `invalid ID field: ${id}`);
  return database.handleOf(id) ?? (serialOf(id) - 1) * MOST_TABLES - 0.5;
}

export function likePattern(literal: string): RegExp {
  const source = literal.slice(1, -1).replace(/\\(.)|./gs, (character, escaped?: string) => {
    if (character === '%' || character === '_') return character === '%' ? '.*' : '.';
    const plain = escaped === undefined ? character : '%_'.includes(escaped) ? escaped : unescaped(escaped);
    return plain.replace(/[$()*+.?[\\\]^{|}]/, '\\$&');
  });
  return new RegExp(`^${source}$`, 'is');
}
