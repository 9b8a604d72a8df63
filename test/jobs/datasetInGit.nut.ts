import { cpSync } from 'node:fs';
import { expect } from 'chai';
import { useHome } from '../support/harness.js';
import { addAccounts } from '../support/loads.js';
import { edit, userAt } from './user.js';

const EXPORT = 'export -o prod --root Account --limit 100 --child Contact --child Opportunity --output-dir';

describe('the guide to a masked dataset in git', () => {
  const home = useHome();

  it('seeds an org from a clone, sends only an edit, and is refreshed by a colleague', async () => {
    const prod = await home.startOrg({ sandbox: false }, { alias: 'prod' });
    const scratch = await home.startOrg({}, { alias: 'scratch' });
    const [AccountId] = addAccounts(prod, 5);
    prod.insert('Contact', [{ AccountId, LastName: 'Realname', Email: 'realname@customer.invalid', Title: 'Buyer' }]);
    const onComputer = (name, env) => userAt(home, { SF_BULKLOAD_DIR: home.path(name), ...env });
    const key = { SF_BULKLOAD_MASK_KEY: 'a long random text that the team shares' };
    const [engineer, colleague, ci] = [onComputer('one', key), onComputer('two', key), onComputer('ci')];

    expect((await engineer(`${EXPORT} seed`)).next).to.equal('run --target-org ORG --plan seed/bulkload.json');
    expect(home.read('seed/Contact.csv')).to.not.match(/realname/i);
    home.write('seed/.gitattributes', '* -text\n');
    cpSync(home.path('seed'), home.path('clone'), { recursive: true });

    await ci('run -o scratch --plan clone');
    edit(home, 'clone/Contact.csv', 'Buyer', 'Director');
    expect((await ci('diff -o scratch --plan clone')).text).to.include('"Buyer" -> "Director"');
    expect((await ci('run -o scratch --plan clone')).text).to.include('Updated: 1. Unchanged, and not sent: 5.');
    const account = scratch.records('Account').find(({ Name }) => Name === 'Account 0');
    expect(scratch.records('Contact').map(({ Title, AccountId: id }) => [Title, id])).to.deep.equal([
      ['Director', account.Id],
    ]);

    expect((await colleague(`${EXPORT} clone`, 1)).text).to.include('--force');
    await colleague(`${EXPORT} clone --force`);
    for (const name of ['Account.csv', 'Contact.csv', 'bulkload.json', '.gitattributes'])
      expect(home.read(`clone/${name}`)).to.equal(home.read(`seed/${name}`));
  });
});
