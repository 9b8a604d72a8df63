import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { inProject, useHome } from '../support/harness.js';

describe('the example in docs/scripting.md', () => {
  const home = useHome();
  const blockOf = (language) =>
    new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'ms').exec(readFileSync(inProject('docs/scripting.md'), 'utf8'))[1];

  it('prints what the page says, and nothing else, in a project that depends on the package', async () => {
    const org = await home.startOrg({}, { alias: 'dev' });
    mkdirSync(home.path('node_modules'));
    symlinkSync(inProject(''), home.path('node_modules/sf-plugin-bulkload'), 'junction');
    symlinkSync(inProject('node_modules/@salesforce'), home.path('node_modules/@salesforce'), 'junction');
    const { code, stdout, stderr } = await home.node([home.write('example.mjs', blockOf('js'))]);
    expect([code, stdout, stderr]).to.deep.equal([0, blockOf('text'), '']);
    expect(org.records('Account').map(({ Name, AnnualRevenue }) => [Name, AnnualRevenue])).to.deep.equal([
      ['Acme', 1200.5],
    ]);
    expect((await home.bulkload('status --json')).result.state).to.equal('partial');
  });
});
