import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { column, contentsOf, refusalOf, seedIn, selection } from './support.js';

describe('exporting a dataset', () => {
  const home = useHome({ perTest: true });
  const seed = seedIn(home);
  const people = selection('Account', 'Contact');
  let prod;

  beforeEach(async () => {
    prod = await home.startOrg();
    const accounts = prod.insert('Account', [{ Name: 'First' }, { Name: 'Second' }]);
    prod.update('Account', [{ Id: accounts[0], ParentId: accounts[1] }]);
    prod.insert(
      'Contact',
      accounts
        .toReversed()
        .map((AccountId, n) => ({ AccountId, LastName: `Realname${n}`, Email: `real${n}@corp.com` })),
    );
  });

  it('writes the same bytes each time, with rows in the order of their keys', async () => {
    const masked = { ...people, mask: undefined };
    expect(await seed.export(prod, masked)).to.include({ totalSize: 4, mask: 'personal' });
    await seed.export(prod, masked, { folder: home.path('again') });
    const files = contentsOf(home.path('seed'));
    expect(files)
      .to.deep.equal(contentsOf(home.path('again')))
      .and.have.keys('Account.csv', 'Contact.csv', 'bulkload.json');
    expect(files['Contact.csv'].match(/^003\w+/gm)).to.deep.equal(column(prod, 'Contact', 'Id'));
    expect(JSON.stringify(files))
      .to.not.match(/Realname|real\d@/)
      .and.not.include(readFileSync(`${home.stateDir}/mask.key`, 'utf8').trim());
    expect(files['Account.csv']).to.include(prod.username).and.not.include(prod.userId);
  });

  it('counts the lookups that lead out of it', async () => {
    const { notes } = await seed.export(prod, { root: { object: 'Account', limit: 1 } });
    expect(notes.join()).to.match(/Account.ParentId is left empty .* Records: 1/);
  });

  it('replaces an edited file only when told to, and removes those that it no longer has', async () => {
    await seed.export(prod, people);
    seed.edit('Contact', (rows) => (rows[0].Title = 'Mine'));
    const before = contentsOf(home.path('seed'));
    expect(await refusalOf(seed.export(prod, selection('Account')))).to.include('Contact.csv');
    expect(contentsOf(home.path('seed'))).to.deep.equal(before);
    await seed.export(prod, selection('Account'), { force: true });
    expect(existsSync(home.path('seed/Contact.csv'))).to.equal(false);
  });

  it('keeps the plan that it follows', async () => {
    const planFile = home.write('bulkload.json', JSON.stringify({ migration: people }));
    expect(await refusalOf(loaderFor(home, prod).exportDataset({ planFile, folder: home.path() }))).to.include(
      'another kind',
    );
  });

  it('stops at another key, until the records that the first one masked are gone', async () => {
    const [dev, masked] = [await home.startOrg(), { ...people, mask: 'personal' }];
    await seed.export(prod, masked);
    await seed.load(dev);
    const { runId } = await loaderFor(home, dev).status();
    writeFileSync(`${home.stateDir}/mask.key`, 'the key of somebody else');
    expect(await refusalOf(seed.export(prod, masked))).to.include('another key');
    await seed.export(prod, masked, { force: true });
    expect(await refusalOf(seed.run(dev, { noPrompt: true }))).to.include('another key');
    await loaderFor(home, dev).undo({ runId, noPrompt: true });
    expect((await seed.load(dev)).effects.created).to.equal(4);
  });
});
