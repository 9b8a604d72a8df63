import { expect } from 'chai';
import { expandFields } from '../../src/export/expandFields.js';

const types = { Id: 'id', Name: 'string', BillingAddress: 'address', Body: 'base64', Code__c: 'string' };
const schema = { describe: async () => ({ fields: Object.entries(types).map(([name, type]) => ({ name, type })) }) };

describe('FIELDS() in an export', () => {
  const cases = {
    'SELECT FIELDS(ALL) FROM Account': 'SELECT Id, Name, Code__c FROM Account',
    'select id, fields( custom )\nfrom Account': 'select id, Code__c\nfrom Account',
    'SELECT Name, FIELDS(STANDARD), Owner.Name FROM Account': 'SELECT Name, Id, Owner.Name FROM Account',
    'SELECT FIELDS(CUSTOM), FIELDS(ALL) FROM Account': 'SELECT Code__c, Id, Name FROM Account',
    "SELECT Id FROM Account WHERE Name = ',FIELDS(ALL), FROM x'":
      "SELECT Id FROM Account WHERE Name = ',FIELDS(ALL), FROM x'",
  };
  for (const [typed, sent] of Object.entries(cases))
    it(typed, async () => expect(await expandFields(typed, schema)).to.equal(sent));
});
