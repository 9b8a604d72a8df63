import { BigNumber } from 'bignumber.js';
import { expect } from 'chai';
import * as fc from 'fast-check';
import { AmountTotal } from '../../src/verify/amountTotal.js';

describe('the total of an amount field', () => {
  it('is exact, for amounts of any length and sums past what a float holds', () => {
    const amount = fc.oneof(
      fc.stringMatching(/^-?[0-9]{1,13}(\.[0-9]{1,5})?$/),
      fc.constant('99999999999.999'),
      fc.constant(''),
    );
    const property = fc.property(fc.array(amount, { minLength: 400, maxLength: 500 }), (amounts) => {
      const total = new AmountTotal();
      for (const each of amounts) total.add(each, '');
      const sent = BigNumber.sum(...amounts.filter(Boolean)).toFixed();
      expect(total.sums).to.deep.equal({ sent, stored: '0' });
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});
