import { rmSync } from 'node:fs';
import { expect } from 'chai';
import { loadPlan, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { errorOf } from '../../support/loads.js';

describe('a corrected file, where two steps have the same columns', () => {
  const home = useHome({ perTest: true });
  let org;
  beforeEach(async () => (org = await home.startOrg()));

  const HEAD = 'Name,AnnualRevenue\n';
  const first = (east, west) =>
    loadPlan(home, org, [
      { name: 'east', object: 'Account', content: east },
      { name: 'west', object: 'Account', content: west },
    ]);
  const correct = (from, to) =>
    home.write(`fixed/${to}-failed.csv`, home.read(`out/${from}-failed.csv`).replace(',x,', ',5,'));
  const again = (report) => retry(home, org, report, { fixedFolder: home.path('fixed') });
  const saved = () => org.records('Account').map(({ Name, AnnualRevenue }) => Name + AnnualRevenue);

  for (const [where, west] of [
    ['failed in the same way', `${HEAD}W,x`],
    ['failed in another way', `${HEAD}E,y`],
    ['was saved', `${HEAD}W,1\nV,x`],
    ['has its columns in another order', 'AnnualRevenue,Name\nx,W'],
  ])
    it(`is refused under the name of the other step, whose row ${where}`, async () => {
      const report = await first(`${HEAD}E,x`, west);
      const before = saved();
      correct('east', 'west');
      expect((await errorOf(again(report))).message).to.include('rows of step east, not of step west');
      expect(saved()).to.deep.equal(before);

      rmSync(home.path('fixed'), { recursive: true });
      correct('east', 'east');
      await again(report);
      expect(saved()).to.deep.equal([...before, 'E5']);
    });

  it('is taken when both steps have the same row, and the same correction', async () => {
    const report = await first(`${HEAD}E,x`, `${HEAD}E,x`);
    for (const step of ['east', 'west']) correct(step, step);
    await again(report);
    expect(saved()).to.deep.equal(['E5', 'E5']);
  });

  it("is taken when it makes its row the same as the other step's", async () => {
    const report = await first(`${HEAD}E,5`, `${HEAD}E,x`);
    correct('west', 'west');
    await again(report);
    expect(saved()).to.deep.equal(['E5', 'E5']);
  });

  it('is taken again after its row has failed in another way', async () => {
    const report = await first(`${HEAD}E,x`, `${HEAD}E,x`);
    const file = home.read('out/west-failed.csv');
    for (const amount of ['y', '5']) {
      home.write('fixed/west-failed.csv', file.replace(',x,', `,${amount},`));
      await again(report);
    }
    expect(saved()).to.deep.equal(['E5']);
  });
});
