import { expect } from 'chai';
import { load } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv } from '../support/loads.js';

describe('counting the children that a delete takes along', () => {
  const home = useHome();

  async function cascadesIn(org) {
    const [id] = addAccounts(org, 1);
    org.insert('Task', [{ WhatId: id }, { WhatId: id, IsArchived: true }]);
    org.delete('Task', org.insert('Task', [{ WhatId: id }]));
    let asked;
    const confirm = async ({ steps }) => Boolean((asked = steps[0].cascades));
    const step = { object: 'Account', operation: 'delete' };
    await load(home, org, csv('Id', [id]), step, { noPrompt: false, confirm });
    return asked.map(({ object, count }) => [object, count]);
  }

  it('asks nothing of views, and counts archived activities', async () => {
    const org = await home.startOrg();
    expect(await cascadesIn(org)).to.deep.equal([['Task', 2]]);
    expect(org.requests.filter(({ url }) => /ActivityHistory|OpenActivity/.test(url))).to.deep.equal([]);
  });

  it('knows a view by its refusal when the org will not list its objects', async () => {
    const org = await home.startOrg({ faults: [{ kind: 'refusal', matching: 'sobjects/?$' }] });
    expect(await cascadesIn(org)).to.deep.equal([['Task', 2]]);
  });
});
