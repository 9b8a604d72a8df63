import fs, { existsSync, readdirSync, readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect } from 'chai';
import { seedIn, selection } from '../dataset/support.js';
import { addFiles, addVersion, migration as withFiles } from '../migration/withFiles.js';
import { connectionTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { errorOf, writesTo } from '../support/loads.js';

describe('diff of a migration or a dataset', () => {
  const home = useHome({ perTest: true });
  const seed = seedIn(home);
  let prod, dev, warnings;

  const start = async (settings = {}) => {
    [prod, dev] = [await home.startOrg({ ...settings, sandbox: false }), await home.startOrg(settings)];
  };
  const maps = () => {
    const folder = join(home.stateDir, 'maps');
    return existsSync(folder) ? readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1')) : [];
  };
  const diff = (load, options = {}) => {
    warnings = [];
    const onEvent = ({ type, message }) => type === 'warning' && warnings.push(message);
    return loaderFor(home, dev, { onEvent }).diff({ ...load, source: connectionTo(prod) }, options);
  };
  const run = (load, options = {}) =>
    loaderFor(home, dev).run({ ...load, source: connectionTo(prod) }, { noPrompt: true, ...options });
  const countsOf = ({ steps }) => steps.map(({ name, effects, rows }) => ({ name, ...effects, failed: rows.failed }));

  /** Gives the diff, which has changed nothing, and whose every step has come true. */
  async function foreseen(load) {
    const before = [maps(), writesTo(dev).length];
    const result = await diff(load, { folder: home.path('out') });
    expect([maps(), writesTo(dev).length]).to.deep.equal(before);
    expect(countsOf(result)).to.deep.equal(countsOf(await run(load)));
    return result;
  }

  /** Each gives the load of the source's records as they are now. */
  const KINDS = {
    migration: async (migration) => ({ migration }),
    dataset: async (migration) => (await seed.export(prod, migration, { force: true }), seed.plan),
  };

  for (const [kind, loadOf] of Object.entries(KINDS)) {
    for (const mask of ['none', 'personal'])
      it(`foresees the runs of a ${kind} with circles, persons and orders, under mask ${mask}`, async () => {
        const Boss__c = { name: 'Boss__c', type: 'reference', referenceTo: ['Contact'] };
        await start({ personAccounts: true, objects: { Account: { fields: [Boss__c] } } });
        const [mill, branch, person] = prod.insert('Account', [{ Name: 'Mill' }, { Name: 'B' }, { LastName: 'Oak' }]);
        const [ash, elm] = prod.insert('Contact', [
          { AccountId: mill, LastName: 'Ash', Email: 'ash@example.org' },
          { AccountId: branch, LastName: 'Elm' },
        ]);
        prod.update('Account', [
          { Id: mill, Boss__c: ash },
          { Id: branch, ParentId: mill, Boss__c: elm },
        ]);
        prod.insert('Case', [{ AccountId: person, ContactId: prod.record(person).PersonContactId }]);
        const Pricebook2Id = prod.records('Pricebook2')[0].Id;
        const [Product2Id] = prod.insert('Product2', [{ Name: 'Pump' }]);
        const [PricebookEntryId] = prod.insert('PricebookEntry', [{ Pricebook2Id, Product2Id, UnitPrice: 5 }]);
        const order = { AccountId: mill, Pricebook2Id, Status: 'Activated', EffectiveDate: '2026-01-01' };
        const [OrderId] = prod.insert('Order', [order]);
        const [item] = prod.insert('OrderItem', [{ OrderId, PricebookEntryId, Quantity: 1 }]);
        const next = async () => foreseen(await loadOf({ ...selection('Account', 'Contact', 'Case', 'Order'), mask }));

        expect((await next()).effects).to.include({ created: 10, updated: 1 });
        expect((await next()).effects).to.include({ created: 0, updated: 0, unchanged: 10 });

        const [yew] = prod.insert('Contact', [{ AccountId: mill, LastName: 'Yew' }]);
        prod.update('Account', [{ Id: mill, Boss__c: yew }]);
        prod.update('Contact', [{ Id: elm, Email: 'elm@example.org' }]);
        prod.update('OrderItem', [{ Id: item, Quantity: 2 }]);
        expect((await next()).effects).to.include({ created: 1, updated: 5 });
      });

    it(`foresees the files of a ${kind}, and downloads none`, async () => {
      await start();
      const [{ ContentDocumentId }] = addFiles(prod, 2);
      const downloads = () => prod.requests.filter((request) => request.kind === 'download').length;
      const load = await loadOf(withFiles);
      const before = downloads();
      await diff(load);
      expect(downloads()).to.equal(before);
      expect((await foreseen(load)).effects.created).to.equal(12);
      addVersion(prod, 'second', 'two', { ContentDocumentId });
      expect((await foreseen(await loadOf(withFiles))).effects).to.include({ created: 1, unchanged: 4 });
    });

    it(`hides the real values that the masked fields of a ${kind} would replace`, async () => {
      await start();
      const contact = { LastName: 'Planted', Email: 'planted@planted.org', Ext__c: 'known' };
      prod.insert('Contact', [{ ...contact, Title: 'Miller' }]);
      dev.insert('Contact', [{ ...contact, Title: 'Baker', Phone: 'Planted 1' }]);
      const load = await loadOf({ root: { object: 'Contact' }, objects: { Contact: { mask: { Title: 'keep' } } } });
      const result = await foreseen(load);
      expect(JSON.stringify([result, warnings, home.read('out/Contact-update-diff.csv')])).not.to.match(/planted/i);
      expect(result.steps[0].fields).to.containSubset([
        { field: 'LastName', changed: 1, examples: [{ org: '(hidden)', file: dev.records('Contact')[0].LastName }] },
        { field: 'Phone', cleared: 1 },
        { field: 'Title', examples: [{ org: 'Baker', file: 'Miller' }] },
      ]);
      expect((await errorOf(diff(load, { absent: true }))).name).to.equal('AbsentOfCopyError');
    });

    it(`hides them from verify of a ${kind} too, in a record that a later step activated`, async () => {
      await start();
      const [AccountId] = prod.insert('Account', [{ Name: 'Mill' }]);
      prod.insert('Contract', [{ AccountId, Status: 'Activated', Description: 'Planted' }]);
      const objects = { Contract: { mask: { Description: 'text' } } };
      await run(await loadOf({ ...selection('Account', 'Contract'), objects }));
      dev.update('Contract', [{ Id: dev.records('Contract')[0].Id, Description: 'Planted' }]);
      const { steps } = await loaderFor(home, dev).verify();
      expect(steps.flatMap(({ fields }) => fields)).to.containSubset([
        { field: 'Description', examples: [{ org: '(hidden)' }] },
      ]);
    });
  }

  it('finds records by matchOn, and writes no real value even to a scratch file', async () => {
    await start();
    const contact = { LastName: 'Planted', Email: 'planted@planted.org' };
    prod.insert('Contact', [contact, { LastName: 'Planted too' }]);
    dev.insert('Contact', [contact]);
    const root = { object: 'Contact', where: "LastName LIKE 'Planted%'" };
    const load = { migration: { root, objects: { Contact: { matchOn: ['Email'] } } } };

    // Scratch files and folders are looked at as they go.
    const [{ rmSync }, removed] = [fs, []];
    const textOf = (path) =>
      fs.statSync(path).isFile()
        ? readFileSync(path, 'latin1')
        : readdirSync(path).map((name) => textOf(join(path, name)));
    fs.rmSync = (path, options) => (existsSync(path) && removed.push(textOf(path)), rmSync(path, options));
    syncBuiltinESMExports();
    await diff(load, { folder: home.path('out') }).finally(() => ((fs.rmSync = rmSync), syncBuiltinESMExports()));
    expect(removed.join()).to.include('@example.com');
    expect(/planted/i.test(removed.join())).to.equal(false);
    expect((await foreseen(load)).effects).to.include({ created: 1, updated: 1 });
  });

  it('names the source record of each new one, and tells what a run would ask or stop at', async () => {
    await start();
    const ids = prod.insert('Account', [{ Name: 'Mill' }, { Name: 'Forge' }]);
    prod.insert('Contact', [{ AccountId: ids[0], LastName: 'Ash' }]);
    dev.insert('Account', [{ Name: 'Own' }]);
    const load = { migration: selection('Account', 'Contact') };
    await diff(load, { folder: home.path('out') });
    expect(home.read('out/Account-diff.csv')).to.include(`2,,created,,,${ids[0]}\n3,,created,,,${ids[1]}`);
    expect(warnings.join()).to.include('duplicate');

    const { runId } = await run(load, { untilStep: 'Account' });
    expect((await diff(load)).effects).to.include({ created: 1, unchanged: 2 });
    expect(warnings.join()).to.include('A run would not start').and.include(runId);
    expect((await loaderFor(home, dev).resume({ runId })).state).to.equal('succeeded');
  });
});
