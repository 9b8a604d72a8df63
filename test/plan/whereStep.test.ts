import { expect } from 'chai';
import { completePlan } from '../../src/plan/planFile.js';

describe('a step with "where"', () => {
  const stepOf = (step) =>
    completePlan([{ object: 'Case', operation: 'delete', where: 'A = 1', ...step }], '.').steps[0];

  it('takes any one condition', () => {
    for (const where of [
      "(A = 1 OR B = -2) AND C IN ('x', 'ORDER BY )')",
      "Subject = 'it\\'s \\\\' AND Credit_Limit__c > 5 AND With__c = true",
      'AccountId IN (SELECT Id FROM Account WHERE CreatedDate = LAST_N_DAYS:3)',
    ])
      expect(stepOf({ where }).where).to.equal(where);
  });

  it('refuses whatever would add a clause or leave the brackets', () => {
    for (const where of [
      '',
      ' ',
      'A = 1) OR (Id != null',
      '(A = 1',
      "A = 'x",
      "A = 'x\\'",
      'A = "x"',
      'A = 1 LIMIT 5',
      'A = 1 order\nby Name',
      'A = 1 FOR UPDATE',
      'A = 1 /* ( */ ) OR ( /* ) */ B = 1',
      'WHERE A = 1',
    ])
      expect(() => stepOf({ where }), where).to.throw(/is not one SOQL condition/);
  });

  it('either sets fields or deletes, and has no file', () => {
    const constants = { Priority: 'Low' };
    for (const step of [{ constants }, { operation: undefined }, { operation: 'insert', constants }])
      expect(() => stepOf(step)).to.throw(/either updated or deleted/);
    expect(() => stepOf({ matchOn: ['Subject'] })).to.throw(/takes no "matchOn"/);
    expect(() => stepOf({ file: 'cases.csv' })).to.throw(/either "file" or "where"/);
  });
});
