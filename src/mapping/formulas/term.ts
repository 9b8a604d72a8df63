import { BigNumber } from 'bignumber.js';
import type { Step } from '../../model/plan.js';
import type { Clock } from '../columns/layout.js';
import { messages } from '../shaping/shapingMessages.js';
import { BadCell } from '../values/badCell.js';
import type { Readings } from '../values/readings.js';

/** As in Salesforce, a number has 38 digits. A quotient has fewer, since dividing is slow. */
export const DIGITS = 38;
export const Decimal = BigNumber.clone({ DECIMAL_PLACES: 28, POW_PRECISION: DIGITS + 2, RANGE: 100 });
export type Decimal = BigNumber;
export type Rounding = BigNumber.RoundingMode;

/** Fewer than are computed, so that 1 / 3 * 3 is 1. */
export const DECIMALS_KEPT = 18;

/** A number as it would be written. Whatever rounds or compares takes this, lest the end of a quotient tip it. */
export const settled = (number: Decimal): Decimal =>
  number.isInteger() ? number : number.decimalPlaces(DECIMALS_KEPT);

/** Dates and times are milliseconds since 1970 in UTC. */
export type Values = { text: string; number: BigNumber; boolean: boolean; date: number; datetime: number; null: null };
export type Type = keyof Values;
export type Value = Values[Type];

/** A checked part of a formula. Faults are values, since a file may have millions. */
export type Term = {
  type: Type;
  /** Where it starts in the formula. */
  at: number;
  run: (cells: string[]) => Value | BadCell;
  /** It is a column and nothing more. */
  column?: { name: string; place: number };
  isLiteral?: boolean;
};

/** A call that reads text as a number or a date. All of its texts together tell how they are written. */
export type Reader = {
  key: string;
  formats: readonly string[];
  readingsOf(cells: string[]): Readings | undefined;
};

/** What a formula is compiled for, and what it is found to use. */
export type Scope = {
  name: string;
  step: Step;
  clock: Clock;
  /** What was learned for each reader. */
  formats: Record<string, string>;
  readers: Reader[];
  usesClock?: boolean;
  /** What TEXT() has last made of a number in this row. */
  writtenNumber?: string;
};

/** A function or an operator, where it is used. `text` is the whole call as written. */
export type Call = { name: string; at: number; text: string; args: Term[]; scope: Scope };

export type Builder = (call: Call) => Term;

/** Something wrong with the formula itself. */
export class Mistake extends Error {
  public constructor(
    public readonly at: number,
    kind: string,
    tokens: Array<string | number> = [],
  ) {
    super(messages.getMessage(`mistake.${kind}`, tokens));
  }
}

export const nameOf = (type: Type): string => messages.getMessage(`type.${type}`);

/** Text is never null, and neither is a condition. */
export const blankOf = (type: Type): Value => (type === 'text' ? '' : type === 'boolean' ? false : null);

export const isBlank = (value: Value): boolean => value === null || value === '';

export const constant = (type: Type, at: number, value: Value): Term => ({
  type,
  at,
  run: () => value,
  isLiteral: true,
});

/** A term that goes on from the value of `first`, unless that is a fault. */
export const after = (
  first: Term,
  type: Type,
  at: number,
  next: (value: Value, cells: string[]) => Value | BadCell,
): Term => ({
  type,
  at,
  run(cells) {
    const value = first.run(cells);
    return value instanceof BadCell ? value : next(value, cells);
  },
});

const CONVERSIONS: Partial<Record<Type, string>> = {
  text: 'TEXT',
  number: 'VALUE',
  date: 'DATEVALUE',
  datetime: 'DATETIMEVALUE',
};

/** `term`, which must be of this type or NULL. */
export function typed(term: Term, type: Type): Term {
  if (term.type === type) return term;
  if (term.type === 'null') return { type, at: term.at, run: (cells) => term.run(cells) ?? blankOf(type) };
  const conversion = [term.type, type].includes('text') && term.type !== 'boolean' && CONVERSIONS[type];
  const tokens = [nameOf(type), nameOf(term.type)];
  throw conversion
    ? new Mistake(term.at, 'unconverted', [...tokens, conversion])
    : new Mistake(term.at, 'type', tokens);
}

/** The terms in the one type that they must share. */
export function alike(terms: Term[]): Term[] {
  // Columns are text, so where the types differ it is the text that lacks its conversion.
  const types = terms.map(({ type }) => type).filter((type) => type !== 'null');
  const type = types.find((each) => each !== 'text') ?? types[0] ?? 'null';
  return terms.map((term) => typed(term, type));
}

export function refuseCount({ name, at, args }: Call, least: number, most = least): void {
  if (args.length >= least && args.length <= most) return;
  const range = most === least ? least : most === Infinity ? `${least}+` : `${least}-${most}`;
  throw new Mistake(at, 'count', [name, range, args.length]);
}
