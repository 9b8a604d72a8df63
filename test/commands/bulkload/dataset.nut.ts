import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { useHome } from '../../support/harness.js';

describe('a dataset, through the commands', () => {
  const home = useHome();

  it('is exported by flags or by a plan, and loaded twice with no source', async () => {
    const [prod, dev] = [await home.startOrg({}, { alias: 'prod' }), await home.startOrg({}, { alias: 'dev' })];
    const [AccountId] = prod.insert('Account', [{ Name: 'First' }, { Name: 'Second' }]);
    prod.insert('Contact', [{ AccountId, LastName: 'Realname' }]);
    const { stdout } = await home.bulkload('export -o prod --root Account --limit 1 --child Contact --output-dir seed');
    expect(stdout).to.include('Wrote 2 records');
    const migration = { root: { object: 'Account', limit: 1 }, children: [{ object: 'Contact' }] };
    home.write('people.json', JSON.stringify({ migration }));
    await home.bulkload('export -o prod --plan people.json --output-dir again');
    expect(home.read('again/Contact.csv')).to.equal(home.read('seed/Contact.csv')).and.not.include('Realname');

    for (const created of [2, 0]) {
      const run = await home.bulkload('run -o dev --plan seed/bulkload.json --output-dir out --json');
      expect(JSON.parse(run.stdout).result.effects, run.stdout).to.include({ created });
    }
    expect(dev.records('Contact')[0].AccountId).to.equal(dev.records('Account')[0].Id);

    const [edited] = readdirSync(home.path('out')).filter((name) => /^Account-update.*success/.test(name));
    home.write(`out/${edited}`, `${home.read(`out/${edited}`)}a note\n`);
    const { json } = await home.bulkload('run -o dev --plan seed/bulkload.json --output-dir out --json');
    expect(json.name).to.equal('EditedOutputError');
  });
});
