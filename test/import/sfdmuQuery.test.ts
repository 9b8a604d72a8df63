import { expect } from 'chai';
import { parseScriptQuery } from '../../src/import/sfdmu/query.js';

describe("the condition of an SFDMU script's query", () => {
  for (const condition of [
    "NOT NOT NOT Name = 'a'",
    "Site = '1' AND (NOT (NOT (NOT Name = 'a')))",
    "Name = 'it\\'s ORDER BY me LIMIT 5'",
    "Name = 'a\\\\' OR Credit_Limit__c > 5",
    "(Name = 'a')\n  OR Id IN (SELECT AccountId FROM Contact WHERE NOT Title = 'b')",
  ])
    it(`is kept as written: ${JSON.stringify(condition)}`, () => {
      for (const end of ['', ' ;', ' limit 5', '\nORDER BY Name DESC LIMIT 5;'])
        expect(parseScriptQuery(`SELECT Id FROM Account where ${condition}${end}`).where).to.equal(condition);
    });
});
