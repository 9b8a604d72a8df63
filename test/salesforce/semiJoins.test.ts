import { expect } from 'chai';
import { unnested } from '../../src/salesforce/semiJoins.js';

describe('brackets round a semi-join', () => {
  const JOIN = "Id NOT IN (SELECT AccountId FROM Contact WHERE a = 1 OR b = ')')";

  it('go where only AND joins their content to the rest', () => {
    for (const [given, opened] of [
      [`a = 1 AND (b = 'or (' AND ${JOIN})`, `a = 1 AND b = 'or (' AND ${JOIN}`],
      [`(((a = 1 OR b = 2) AND ${JOIN}) and(c IN (1)))`, `(a = 1 OR b = 2) AND ${JOIN} and(c IN (1))`],
      [`a = 1 AND(${JOIN})AND (NOT b = 2)`, `a = 1 AND ${JOIN} AND (NOT b = 2)`],
    ])
      expect(unnested(given).replace(/ +/g, ' ')).to.equal(opened);
  });

  it('stay wherever they may matter', () => {
    for (const condition of [
      `a = 1 AND (b = 2 OR ${JOIN})`,
      `a = 1 OR (b = 2 AND ${JOIN})`,
      `a = 1 AND (NOT ${JOIN})`,
      `NOT (a = 1 AND ${JOIN})`,
      `a = 1 AND (${JOIN} LIMIT 1)`,
      "a = 1 AND (b = '(SELECT ' AND c = 3)",
    ])
      expect(unnested(condition)).to.equal(condition);
  });
});
