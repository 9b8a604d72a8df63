import { expect } from 'chai';
import { load } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv } from '../support/loads.js';

describe("the practice org's orders", () => {
  const home = useHome();

  it('are activated only by an update of their status alone, and are then locked', async () => {
    const org = await home.startOrg();
    const [account] = addAccounts(org, 1);
    const save = async (operation, header, row) =>
      (await load(home, org, csv(header, [row]), { object: 'Order', operation })).files.failed[0]?.sf__Error ?? 'saved';

    const insert = (status) => save('insert', 'AccountId,EffectiveDate,Status', `${account},2026-01-01,${status}`);
    expect(await insert('Activated')).to.include('FAILED_ACTIVATION');
    expect(await insert('Draft')).to.equal('saved');
    const [{ Id }] = org.records('Order');
    expect(await save('update', 'Id,Status,Description', `${Id},Activated,x`)).to.include('FAILED_ACTIVATION');
    expect(await save('update', 'Id,Status', `${Id},Activated`)).to.equal('saved');
    expect(await save('update', 'Id,Description', `${Id},x`)).to.include('ENTITY_IS_LOCKED');
    expect(await save('delete', 'Id', Id)).to.include('DELETE_FAILED');
  });
});
