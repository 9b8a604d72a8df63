import { expect } from 'chai';
import { Bulk1Query } from '../../../src/salesforce/query/bulk1Query.js';
import { Bulk2Query } from '../../../src/salesforce/query/bulk2Query.js';
import { connectTo } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';

describe('a query job', () => {
  const home = useHome();

  for (const Query of [Bulk1Query, Bulk2Query]) {
    it(`asks again after one refused poll and one refused download (${Query.name})`, async () => {
      const faults = [
        { kind: 'refusal', on: 'poll', nth: 1 },
        { kind: 'refusal', matching: 'results|result/', nth: 1 },
      ];
      const org = await home.startOrg({ faults });
      org.insert('Account', [{ Name: 'A' }]);
      const job = await Query.start(connectTo(org).client, 'SELECT Name FROM Account', { chunkSize: 10 });
      expect(await job.read({ records() {} })).to.equal(1);
      expect(org.statistics().faults).to.equal(2);
    });
  }
});
