import { oneOf, signature, whole } from './signatures.js';
import { type Builder, Decimal, DIGITS, refuseCount, type Rounding, settled } from './term.js';

const changing = (change: (number: Decimal) => Decimal): Builder => oneOf(signature(['number'], 'number', change));

const toWhole = (mode: Rounding): Builder => changing((number) => settled(number).integerValue(mode));

/** With a negative count of decimals, to tens, hundreds and so on. */
function rounded(number: Decimal, decimals: Decimal, mode: Rounding): Decimal {
  const places = Math.max(Math.min(whole(decimals), DIGITS), -DIGITS);
  return places >= 0
    ? settled(number).decimalPlaces(places, mode)
    : settled(number).shiftedBy(places).integerValue(mode).shiftedBy(-places);
}

/** It keeps all its decimals, since it is often multiplied again. */
function remainder(number: Decimal, divisor: Decimal): Decimal {
  const rest = number.modulo(divisor);
  return settled(rest.abs().minus(divisor.abs())).isZero() ? new Decimal(0) : rest;
}

const extreme =
  (pick: (...numbers: Decimal[]) => Decimal): Builder =>
  (call) => {
    refuseCount(call, 1, Infinity);
    const takes = call.args.map(() => 'number' as const);
    return oneOf(signature(takes, 'number', pick))(call);
  };

export const NUMBERS: Record<string, Builder> = {
  ABS: changing((number) => number.abs()),
  CEILING: toWhole(Decimal.ROUND_UP),
  FLOOR: toWhole(Decimal.ROUND_DOWN),
  MAX: extreme((...numbers) => Decimal.max(...numbers)),
  MCEILING: toWhole(Decimal.ROUND_CEIL),
  MFLOOR: toWhole(Decimal.ROUND_FLOOR),
  MIN: extreme((...numbers) => Decimal.min(...numbers)),
  MOD: oneOf(signature(['number', 'number'], 'number', remainder)),
  ROUND: oneOf(
    signature(['number', 'number'], 'number', (number, places) => rounded(number, places, Decimal.ROUND_HALF_UP)),
  ),
  SQRT: changing((number) => number.squareRoot()),
  TRUNC: oneOf(
    signature(['number'], 'number', (number) => settled(number).integerValue(Decimal.ROUND_DOWN)),
    signature(['number', 'number'], 'number', (number, places) => rounded(number, places, Decimal.ROUND_DOWN)),
  ),
};
