import { expect } from 'chai';
import { parsePlan } from '../../src/plan/planFile.js';

describe("a mistake in a column's details", () => {
  for (const [details, mistake] of [
    [{ default: 0 }, /columns\.Size\.default: .*expected string/],
    [{ values: { S: 1 } }, /columns\.Size\.values\.S: .*expected string/],
    [{ value: {} }, /columns\.Size: .*"value"/],
  ])
    it(`is named in ${JSON.stringify(details)}`, () => {
      const plan = { steps: [{ object: 'Account', file: 'a.csv', columns: { Size: details } }] };
      expect(() => parsePlan(plan, 'plan.json')).to.throw(mistake);
    });
});
