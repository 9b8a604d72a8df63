import { BadCell } from '../values/badCell.js';
import { oneOf, signature } from './signatures.js';
import {
  after,
  alike,
  type Builder,
  type Decimal,
  isBlank,
  Mistake,
  refuseCount,
  settled,
  typed,
  type Value,
} from './term.js';

export const areEqual = (one: Value, other: Value): boolean =>
  typeof one === 'object'
    ? one !== null && other !== null && settled(one).isEqualTo(settled(other as Decimal))
    : one === other;

/** Stops at the first argument that is `decisive`. */
const junction =
  (decisive: boolean): Builder =>
  (call) => {
    refuseCount(call, 1, Infinity);
    const conditions = call.args.map((arg) => typed(arg, 'boolean'));
    return {
      type: 'boolean',
      at: call.at,
      run(cells) {
        for (const condition of conditions) {
          const value = condition.run(cells);
          if (value !== !decisive) return value;
        }
        return !decisive;
      },
    };
  };

const isBlankCall: Builder = (call) => {
  refuseCount(call, 1);
  return after(call.args[0], 'boolean', call.at, isBlank);
};

const blankValue: Builder = (call) => {
  refuseCount(call, 2);
  const [first, second] = alike(call.args);
  return after(first, first.type, call.at, (value, cells) => (isBlank(value) ? second.run(cells) : value));
};

/** These compute only the arguments that they need, so that IF(ISNUMBER(A), VALUE(A), 0) cannot fail. */
export const LOGIC: Record<string, Builder> = {
  AND: junction(false),
  OR: junction(true),
  NOT: oneOf(signature(['boolean'], 'boolean', (condition) => !condition)),
  ISBLANK: isBlankCall,
  ISNULL: isBlankCall,
  BLANKVALUE: blankValue,
  NULLVALUE: blankValue,
  IF(call) {
    refuseCount(call, 3);
    const condition = typed(call.args[0], 'boolean');
    const [then, otherwise] = alike(call.args.slice(1));
    return after(condition, then.type, call.at, (holds, cells) => (holds ? then : otherwise).run(cells));
  },
  CASE(call) {
    const { args, at } = call;
    if (args.length < 4 || args.length % 2 === 1) throw new Mistake(at, 'case');
    const isResult = (place: number): boolean => place === args.length - 1 || (place > 0 && place % 2 === 0);
    const [subject, ...cases] = alike(args.filter((_, place) => !isResult(place)));
    const results = alike(args.filter((_, place) => isResult(place)));
    return after(subject, results[0].type, at, (value, cells) => {
      for (let place = 0; place < cases.length; place++) {
        const other = cases[place].run(cells);
        if (other instanceof BadCell) return other;
        if (areEqual(value, other)) return results[place].run(cells);
      }
      return results[cases.length].run(cells);
    });
  },
};
