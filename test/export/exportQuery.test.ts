import { getEventListeners } from 'node:events';
import { expect } from 'chai';
import { loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, errorOf } from '../support/loads.js';
import { relayTo } from '../support/relay.js';

describe("a script's export", () => {
  const home = useHome();
  let org;
  before(async () => addAccounts((org = await home.startOrg()), 2));

  const exporting = ({ signal, ...request }, from = org) =>
    loaderFor(home, from, { signal }).export({
      soql: 'SELECT Name FROM Account',
      filePath: home.path('out'),
      ...request,
    });

  it('puts a byte-order mark only before CSV', async () => {
    await exporting({ format: 'json', bom: true });
    expect(JSON.parse(home.read('out'))).to.have.length(2);
  });

  it("leaves nothing on the loader's signal that a later abort would set off", async () => {
    const { signal } = new AbortController();
    await errorOf(exporting({ signal, filePath: home.path('.') }));
    await exporting({ signal });
    expect(getEventListeners(signal, 'abort')).to.deep.equal([]);
  });

  it('writes a header where the org has no records and sends an empty file', async () => {
    const headers = { 'sforce-locator': 'null', 'sforce-numberofrecords': '0' };
    const silent = await relayTo(home, org, async (asked) =>
      /jobs\/query\/\w+\/results/.test(asked) ? { status: 200, body: '', headers } : undefined,
    );
    const soql = "SELECT Id, Name FROM Account WHERE Name = 'nobody'";
    await exporting({ soql, columnDelimiter: 'SEMICOLON' }, silent);
    expect(home.read('out')).to.equal('"Id";"Name"\n');
    await exporting({ soql, format: 'json' }, silent);
    expect(JSON.parse(home.read('out'))).to.deep.equal([]);
  });

  it('may wait for longer than a timer can run', async () => {
    let polls = 0;
    const slow = await relayTo(home, org, async (asked) =>
      /^GET \S+jobs\/query\/\w+ /.test(asked) && polls++ === 0
        ? { status: 200, body: '{"state":"InProgress"}' }
        : undefined,
    );
    expect((await exporting({ waitMinutes: 99_999 }, slow)).totalSize).to.equal(2);
  });
});
