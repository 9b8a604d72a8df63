import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { loaderFor, withFiles } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('a plan from tree files', () => {
  const home = useHome({ perTest: true });
  let org;
  beforeEach(async () => {
    org = await home.startOrg();
  });

  const record = (type, referenceId, fields = {}) => ({ attributes: { type, referenceId }, ...fields });
  const write = (name, ...records) => home.write(name, JSON.stringify({ records }));
  const planFile = () => home.path('bulkload.json');
  const convert = (from, settings) => loaderFor(home, org).draft({ from, settings, planFile: planFile() });
  const run = () => loaderFor(home, org).run({ planFile: planFile() }, { noPrompt: true });
  const account = (name) => org.records('Account').find(({ Name }) => Name === name);

  it('links nested records to those that hold them, whatever the case of their names', async () => {
    const contacts = {
      records: [record('Contact', 'C1', { lastname: 'NULL' }), record('Contact', 'C2', { LastName: '@acme' })],
    };
    await convert(
      write('tree.json', record('Account', 'A1', { Name: 'One' }), record('Account', 'A2', { name: 'Two', contacts })),
    );
    await run();
    expect(org.records('Contact').map(({ LastName, AccountId }) => [LastName, AccountId])).to.deep.equal([
      ['NULL', account('Two').Id],
      ['@acme', account('Two').Id],
    ]);
  });

  it('resolves references across files, and fails a row with an unknown one', async () => {
    write('a.json', record('Account', 'FuseRef', { Name: 'One', ParentId: '@AccountRef2' }));
    write('b c.json', record('Account', 'AccountRef2', { Name: 'Two' }));
    write(
      'c.json',
      ...['@FuseRef', '@AccountRef2', '@Lost'].map((AccountId, n) =>
        record('Contact', `C${n}`, { LastName: 'C', AccountId }),
      ),
    );
    const plan = [
      { sobject: 'Account', saveRefs: true, files: ['a.json', { file: 'b c.json' }] },
      { sobject: 'Contact', files: ['c.json'] },
    ];
    await convert(home.write('plan.json', JSON.stringify(plan)));
    expect((await run()).rows).to.include({ succeeded: 4, failed: 1 });
    expect(account('One').ParentId).to.equal(account('Two').Id);
    expect(org.records('Contact').map(({ AccountId }) => AccountId)).to.have.members([
      account('One').Id,
      account('Two').Id,
    ]);
  });

  it('finds the parent of a polymorphic lookup in the object that the file names', async () => {
    const Ext__c = 'k';
    const people = [
      record('Lead', 'L', { LastName: 'L', Company: 'C', Ext__c }),
      record('Contact', 'C', { LastName: 'C', Ext__c }),
    ];
    const tasks = ['Lead', 'Contact'].map((type) => record('Task', type, { Who: { attributes: { type }, Ext__c } }));
    await convert(write('tree.json', ...people, ...tasks, record('Task', 'T', { Who: null })));
    await run();
    expect(org.records('Task').map(({ WhoId }) => WhoId ?? null)).to.have.members([
      org.records('Lead')[0].Id,
      org.records('Contact')[0].Id,
      null,
    ]);
  });

  it('inserts records that have no fields', async () => {
    const fields = [{ name: 'OwnerId', type: 'reference', referenceTo: ['User'], required: true }];
    org = await home.startOrg({ objects: { Peg__c: { fields } } });
    await convert(write('pegs.json', record('Peg__c', 'P1'), record('Peg__c', 'P2')));
    await run();
    expect(org.records('Peg__c')).to.have.length(2);
  });

  for (const api of ['bulk1', 'bulk2', 'rest'])
    it(`loads the text #N/A as text by ${api}, and fails a row whose field takes no text`, async () => {
      const fields = { Name: '#N/A', site: '#N/A ', Industry: '#N/A', Description: null };
      const others = [{ AnnualRevenue: '#N/A' }, { ParentId: '#N/A' }, { Parent: { Ext__c: '#N/A' } }];
      const failing = others.map((other, n) => record('Account', `B${n}`, { Name: 'Bad', ...other }));
      await convert(write('tree.json', record('Account', 'A1', fields), ...failing), { api });
      const warnings = [];
      const loader = loaderFor(home, org, { onEvent: ({ message }) => warnings.push(message) });
      const { files } = await withFiles(home, loader.run({ planFile: planFile() }));
      expect(org.records('Account')).to.have.length(1);
      expect(account('#N/A')).to.include({ Site: '#N/A', Industry: '#N/A', Description: null });
      for (const { sf__Error: error } of files.failed) expect(error).to.include('#N/A');
      expect(warnings.join()).not.to.include('"Site"');
    });

  it('refuses all that is wrong at once, and writes nothing', async () => {
    write('a.json', record('Account', 'A', { Nmae: 'One' }), record('Account', 'A', { Name: 'Two' }));
    const from = home.write(
      'plan.json',
      JSON.stringify([{ sobject: 'Account', files: ['a.json', 'gone.json'], fils: [] }]),
    );
    const { message } = await convert(from).then(expect.fail, (error) => error);
    for (const part of ['[0].fils', 'Nmae', 'a.json.records[1]', 'gone.json']) expect(message).to.include(part);
    expect([planFile(), home.path('bulkload-data')].filter((path) => existsSync(path))).to.deep.equal([]);
  });
});
