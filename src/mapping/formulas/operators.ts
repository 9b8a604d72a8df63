import { BadCell } from '../values/badCell.js';

import { DAY } from '../values/times.js';
import { areEqual, LOGIC } from './logicFunctions.js';
import { oneOf, signature, whole } from './signatures.js';
import { after, alike, type Builder, Decimal, Mistake, nameOf, settled, type Value } from './term.js';

const LARGEST_POWER = 100_000;

const joining = signature(['text', 'text'], 'text', (one, other) => one + other);

const shifting = (sign: number): Array<ReturnType<typeof signature>> => [
  signature(['date', 'number'], 'date', (date, days) => date + sign * whole(days) * DAY),
  signature(['datetime', 'number'], 'datetime', (time, days) => time + sign * Math.round(days.toNumber() * DAY)),
];

const daysBetween = (one: number, other: number): Decimal => new Decimal(one - other).dividedBy(DAY);

function power(base: Decimal, exponent: Decimal): Decimal | undefined {
  if (exponent.abs().isGreaterThan(LARGEST_POWER)) return undefined;
  if (exponent.isInteger()) return base.pow(exponent);
  return new Decimal((base.toNumber() ** exponent.toNumber()).toPrecision(15));
}

/** As in Salesforce, nothing is true of a blank number or date, while blank text is ''. */
const comparing =
  (holds: (one: Value, other: Value) => boolean): Builder =>
  ({ at, args }) => {
    const [left, right] = alike(args);
    return after(left, 'boolean', at, (one, cells) => {
      const other = right.run(cells);
      if (other instanceof BadCell) return other;
      return one !== null && other !== null && holds(one, other);
    });
  };

const ordering =
  (holds: (order: number) => boolean): Builder =>
  (call) => {
    const condition = call.args.find(({ type }) => type === 'boolean');
    if (condition) throw new Mistake(condition.at, 'type', [nameOf('number'), nameOf('boolean')]);
    return comparing((one, other) =>
      holds(
        typeof one === 'object'
          ? (settled(one as Decimal).comparedTo(settled(other as Decimal)) as number)
          : Number(one > (other as string)) - Number(one < (other as string)),
      ),
    )(call);
  };

/** "= NULL" asks whether a value is blank. */
const equality =
  (isEqual: boolean): Builder =>
  (call) => {
    const others = call.args.filter(({ type }) => type !== 'null');
    if (others.length !== 1) return comparing((one, other) => areEqual(one, other) === isEqual)(call);
    const blank = LOGIC.ISBLANK({ ...call, args: others });
    return isEqual ? blank : LOGIC.NOT({ ...call, args: [blank] });
  };

/** From those that bind least. */
export const BINARY: Array<Record<string, Builder>> = [
  { '||': LOGIC.OR },
  { '&&': LOGIC.AND },
  { '=': equality(true), '==': equality(true), '<>': equality(false), '!=': equality(false) },
  {
    '<': ordering((order) => order < 0),
    '<=': ordering((order) => order <= 0),
    '>': ordering((order) => order > 0),
    '>=': ordering((order) => order >= 0),
  },
  {
    '&': oneOf(joining),
    '+': oneOf(
      signature(['number', 'number'], 'number', (one, other) => one.plus(other)),
      ...shifting(1),
      signature(['number', 'date'], 'date', (days, date) => date + whole(days) * DAY),
      joining,
    ),
    '-': oneOf(
      signature(['number', 'number'], 'number', (one, other) => one.minus(other)),
      ...shifting(-1),
      signature(['date', 'date'], 'number', daysBetween),
      signature(['datetime', 'datetime'], 'number', daysBetween),
    ),
  },
  {
    '*': oneOf(signature(['number', 'number'], 'number', (one, other) => one.times(other))),
    '/': oneOf(signature(['number', 'number'], 'number', (one, other) => one.dividedBy(other))),
  },
  { '^': oneOf(signature(['number', 'number'], 'number', power)) },
];

export const UNARY: Record<string, Builder> = {
  '!': LOGIC.NOT,
  '-': oneOf(signature(['number'], 'number', (number) => number.negated())),
  '+': oneOf(signature(['number'], 'number', (number) => number)),
};
