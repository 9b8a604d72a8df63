import { expect } from 'chai';
import { connectionTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('choosing and matching the records of a migration', () => {
  const home = useHome({ perTest: true });
  let prod, dev;
  beforeEach(async () => ([prod, dev] = [await home.startOrg(), await home.startOrg()]));
  const load = (migration) => ({ migration, source: connectionTo(prod) });
  const run = (migration, options = { noPrompt: true }) => loaderFor(home, dev).run(load(migration), options);
  const named = (...names) => names.map((Name) => ({ Name }));
  const namesOf = (object, field = 'Name') =>
    dev
      .records(object)
      .map((record) => record[field])
      .sort();

  it('gives each root its own filter and limit, and copies once what two of them choose', async () => {
    prod.insert('Account', named('A', 'B', 'C', 'D'));
    prod.insert('Product2', named('P', 'Q', 'R'));
    const roots = [
      { object: 'Account', limit: 2 },
      { object: 'product2', where: "Name != 'P'", limit: 1 },
      { object: 'Account', where: "Name IN ('B', 'D')" },
    ];
    const { migration } = await loaderFor(home, dev).plan(load({ roots }));
    expect(migration.objects.map(({ role, records }) => `${role} ${records}`)).to.deep.equal(['root 3', 'root 1']);
    await run({ roots });
    expect([namesOf('Account'), namesOf('Product2')]).to.deep.equal([['A', 'B', 'D'], ['Q']]);
  });

  it("does not follow reference data down to the children of the first root's others", async () => {
    const accounts = prod.insert('Account', named('A', 'B'));
    const [Project__c] = prod.insert('Project__c', named('P'));
    prod.insert(
      'Assignment__c',
      accounts.map((Account__c) => ({ Name: 'x', Account__c, Project__c })),
    );
    await run({
      roots: [{ object: 'Account', limit: 1 }, { object: 'Project__c' }],
      children: [{ object: 'Assignment__c' }],
    });
    expect([namesOf('Account'), namesOf('Assignment__c')]).to.deep.equal([['A'], ['x']]);
  });

  for (const parent of ['AccountId', 'Account.Name'])
    it(`matches on a name and ${parent}, without asking`, async () => {
      for (const [org, names, Title] of [
        [prod, ['A', 'B'], 'new'],
        [dev, ['b', 'C'], 'old'],
      ])
        org.insert(
          'Contact',
          org.insert('Account', named(...names)).map((AccountId) => ({ AccountId, LastName: 'Lee', Title })),
        );
      const objects = { Contact: { matchOn: ['LastName', parent] }, Account: { matchOn: ['Name'] } };
      const report = await run({ roots: [{ object: 'Contact' }, { object: 'Account' }], objects }, {});
      expect(report.effects).to.include({ created: 2, updated: 2 });
      expect(namesOf('Contact', 'Title')).to.deep.equal(['new', 'new', 'old']);
    });

  for (const [source, target] of [
    [['A'], ['A', 'a']],
    [['A', 'a'], ['A']],
  ])
    it(`sends nothing when ${source.length} of the source match ${target.length} of the target`, async () => {
      prod.insert('Account', named(...source));
      dev.insert('Account', named(...target));
      const error = await run({ root: { object: 'Account' }, objects: { Account: { matchOn: ['Name'] } } }).catch(
        (thrown) => thrown,
      );
      expect(error.name).to.equal('AmbiguousMatchError');
      expect(namesOf('Account')).to.deep.equal(target);
    });
});
