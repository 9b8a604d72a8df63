import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

  it('removes what a killed export has left, which may not be masked', async () => {
    const left = ['seed', 'seed/files'].map((folder) => home.write(`${folder}/bulkload-15d5c774bb8e.partial`, 'Real'));
    const own = home.write('seed/notes.partial', 'Mine');
    await seed.export(prod, people);
    expect([...left, own].filter(existsSync)).to.deep.equal([own]);
  });

  it('writes a constant that clears its field as a blank', async () => {
    const dev = await home.startOrg();
    await seed.export(prod, { ...people, objects: { Contact: { constants: { Title: '#N/A' } } } });
    await seed.load(dev);
    expect(column(dev, 'Contact', 'Title')).to.deep.equal(['', '']);
  });

  it('keeps a "matchOn" only if the files hold its fields', async () => {
    const [{ Id: ContactId, AccountId }] = prod.records('Contact');
    prod.insert('Case', [{ AccountId, ContactId, Subject: 'Leak' }]);
    const held = ['Subject', 'AccountId', 'Contact.Account.Name', 'Contact.Name'];
    for (const path of [...held, 'CaseNumber', 'Owner.Email', 'Contact.CreatedDate']) {
      const dev = await home.startOrg();
      const objects = { Case: { matchOn: [path.toLowerCase()] } };
      const { notes } = await seed.export(prod, { ...selection('Account', 'Contact', 'Case'), objects });
      expect(notes.join().includes('"matchOn" is left out'), path).to.equal(!held.includes(path));
      await seed.load(dev);
      rmSync(`${home.stateDir}/maps`, { recursive: true });
      seed.editSteps(([account, contact]) => ([account.matchOn, contact.matchOn] = [['Name'], ['Email']]));
      if (held.includes(path)) await seed.load(dev);
      else expect(await refusalOf(seed.run(dev)), path).to.include('may duplicate');
      expect(dev.count('Case'), path).to.equal(1);
      rmSync(home.path('seed'), { recursive: true });
    }
  });

  it('is analyzed without the real names of the records that it would mask', async () => {
    const dev = await home.startOrg();
    const [Id] = prod.records('Contact').map((contact) => contact.Id);
    prod.update('Contact', [{ Id, Ext__c: 'known' }]);
    prod.insert('Case', [{ ContactId: Id }, { ContactId: Id }]);
    const [known] = dev.insert('Contact', [{ LastName: 'Realname', Ext__c: 'known' }]);
    await seed.export(prod, { ...selection('Contact', 'Case'), mask: 'personal' });
    expect(JSON.stringify(await loaderFor(home, dev).analyze(seed.plan)))
      .to.include(known.slice(0, 15))
      .and.not.include('Realname');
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
