import { shortened } from '../../model/text.js';
import { messages } from '../shaping/shapingMessages.js';
import { BadCell } from '../values/badCell.js';
import { LONGEST_CELL } from '../values/limits.js';
import {
  blankOf,
  type Builder,
  type Call,
  type Decimal,
  DIGITS,
  refuseCount,
  settled,
  type Term,
  type Type,
  typed,
  type Value,
  type Values,
} from './term.js';

const [EARLIEST, LATEST] = [Date.UTC(1700, 0), Date.UTC(4001, 0)];

/** One use of a function or operator that needs all of its arguments, and is blank if a number or date among them is. */
export type Signature = { takes: Type[]; gives: Type; compute: (...args: never[]) => Value | undefined };

/** `compute` gives undefined where there is no such value. */
export const signature = <const Takes extends Type[], Gives extends Type>(
  takes: Takes,
  gives: Gives,
  compute: (...args: { [Place in keyof Takes]: Values[Takes[Place]] }) => Values[Gives] | undefined,
): Signature => ({ takes, gives, compute: compute as unknown as Signature['compute'] });

export const faultOf = ({ text }: Call, reason: string): BadCell =>
  new BadCell('FORMULA_ERROR', `${shortened(text, 80)}: ${reason}`);

/** Builds a call by the signature that its arguments fit. */
export const oneOf =
  (...signatures: Signature[]): Builder =>
  (call) => {
    const counts = signatures.map(({ takes }) => takes.length);
    refuseCount(call, Math.min(...counts), Math.max(...counts));
    const fits = ({ takes }: Signature): number =>
      call.args.reduce((sum, { type }, place) => sum + (type === takes[place] || type === 'null' ? 1 : 0), 0);
    const [best] = signatures
      .filter(({ takes }) => takes.length === call.args.length)
      .sort((one, other) => fits(other) - fits(one));
    return { type: best.gives, at: call.at, run: runner(call, best) };
  };

function runner(call: Call, { takes, gives, compute }: Signature): Term['run'] {
  const runs = call.args.map((arg, place) => typed(arg, takes[place]).run);
  const noValue = faultOf(call, messages.getMessage(`reason.no.${gives}`, gives === 'text' ? [LONGEST_CELL] : []));
  return (cells) => {
    const values = new Array<Value>(runs.length);
    for (let place = 0; place < runs.length; place++) {
      const value = runs[place](cells);
      if (value instanceof BadCell) return value;
      values[place] = value;
    }
    if (values.includes(null)) return blankOf(gives);
    const result = compute(...(values as never[]));
    return (result === undefined ? undefined : withinLimits(gives, result)) ?? noValue;
  };
}

export function withinLimits(type: Type, value: Value): Value | undefined {
  if (type === 'boolean') return value;
  if (type === 'text') return (value as string).length <= LONGEST_CELL ? value : undefined;
  if (type !== 'number') return (value as number) >= EARLIEST && (value as number) < LATEST ? value : undefined;
  const number = value as Decimal;
  // Only a finite number has a coefficient, which comes in parts of 14 digits. Counting the digits is slow.
  if (!number.c) return undefined;
  return number.c.length > 3 ? number.precision(DIGITS) : number;
}

/** A count or a position, without its fraction. */
export function whole(number: Decimal): number {
  const { c: coefficient, e: exponent, s: sign } = settled(number);
  // The usual case, in which `toNumber` would go by way of text.
  if (coefficient && exponent !== null && exponent >= 0 && exponent < 14) return (sign as number) * coefficient[0];
  return Math.trunc(number.toNumber());
}
