import { expect } from 'chai';
import { Bulk1Query } from '../../../src/salesforce/query/bulk1Query.js';
import { connectTo } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';

describe('PK chunking', () => {
  const home = useHome();
  const OBJECTS = [
    'CaseHistory',
    'AccountShare',
    'Memo__Share',
    'Memo__History',
    'OpportunityFieldHistory',
    'LoginHistory',
    'Price_History__c',
  ];
  let org;

  before(async () => {
    const spec = (at) => ({ keyPrefix: `0z${at}`, fields: [{ name: 'Note', type: 'string', length: 9 }] });
    org = await home.startOrg({ objects: Object.fromEntries(OBJECTS.map((name, at) => [name, spec(at)])) });
  });

  for (const object of OBJECTS) {
    it(`cuts a query of ${object} into chunks`, async () => {
      org.insert(
        object,
        ['a', 'b', 'c'].map((Note) => ({ Note })),
      );
      const job = await Bulk1Query.start(connectTo(org).client, `SELECT Note FROM ${object}`, { chunkSize: 2 });
      const chunks = [];
      await job.read({ records: (_, count) => chunks.push(count) });
      expect(chunks).to.deep.equal([2, 1]);
    });
  }

  it('runs in one piece when the org refuses the chunks', async () => {
    org.insert('Account', [{ Name: 'A' }]);
    const job = await Bulk1Query.start(connectTo(org).client, 'SELECT Name FROM Account', { chunkSize: 250_001 });
    expect(await job.read({ records() {} })).to.equal(1);
  });
});
