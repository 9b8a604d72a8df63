import { expect } from 'chai';
import { loadPlan, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts } from '../../support/loads.js';

describe('a row that goes after a later step', () => {
  const home = useHome();

  it("fills a lookup that the later step's second pass has failed to", async () => {
    const org = await home.startOrg();
    const [child, parent] = addAccounts(org, 2);
    org.configure({ validationRules: [{ object: 'Account', field: 'Site', pattern: 'x', message: 'No.' }] });
    const update = { object: 'Account', operation: 'update' };
    const report = await loadPlan(home, org, [
      { ...update, name: 'first', content: `Id,Site,ParentId\n${child},x,${parent}\n` },
      { ...update, name: 'second', content: `Id,Parent.Ext__c\n${child},MISSING\n` },
      { object: 'Account', content: 'Ext__c,Name\nD,D\n' },
    ]);
    org.configure({ validationRules: [] });
    expect((await retry(home, org, report)).rows).to.include({ succeeded: 2, failed: 1 });
    expect(org.record(child).ParentId).to.equal(parent);
  });
});
