import { expect } from 'chai';
import { useHome } from '../../support/harness.js';

describe('migration flags beside a plan', () => {
  const home = useHome();

  it('stop a run that would ignore a migration, but not one beside a plan of files', async () => {
    const [prod, dev] = [await home.startOrg({}, { alias: 'prod' }), await home.startOrg({}, { alias: 'dev' })];
    prod.insert('Contact', [{ LastName: 'Sample', Birthdate: '1980-02-03' }]);
    const run = () => home.bulkload('run -o dev --source-org prod --root Contact --json');
    const plan = JSON.stringify({
      migration: { root: { object: 'Contact' }, objects: { Contact: { blank: ['Birthdate'] } } },
    });

    for (const content of [plan, plan.slice(0, -1)]) {
      home.write('bulkload.json', content);
      const { code, json } = await run();
      expect([code, json.name, json.actions.length]).to.deep.equal([2, 'PlanBesideError', 2]);
      expect(json.message).to.include('bulkload.json');
    }
    expect(dev.count('Contact')).to.equal(0);
    expect((await home.bulkload('plan -o dev --source-org prod --root Contact --force --json')).code).to.equal(0);

    home.write('bulkload.json', JSON.stringify({ steps: [{ object: 'Account', file: 'accounts.csv' }] }));
    expect((await run()).result.rows.succeeded).to.equal(1);
  });
});
