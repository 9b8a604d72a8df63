import { expect } from 'chai';
import { analyze } from '../../src/analysis/analyze.js';
import { withPreview } from '../../src/analysis/preview.js';
import { completePlan } from '../../src/plan/planFile.js';
import { connectTo } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('the findings on parents', () => {
  const home = useHome();
  async function findingsOf(org, ...steps) {
    process.env.SF_BULKLOAD_DIR = home.stateDir;
    const { analysis } = await withPreview(completePlan(steps, home.dir), connectTo(org), {}, analyze);
    return Object.fromEntries(analysis.findings.map((finding) => [finding.code, finding]));
  }

  it('name the parent that sets the lock floor, and do not call its lookup free of skew', async () => {
    const org = await home.startOrg();
    const [big, small] = org.insert('Account', [{ Name: 'Big' }, { Name: 'Small' }]);
    home.write('memos.csv', `Name,Account__c\n${`M,${big}\n`.repeat(3000)}M,${small}\n`);
    const found = await findingsOf(org, { object: 'Memo__c', file: 'memos.csv' });
    expect(found.LOCK_FLOOR.heaviest[0]).to.include({ name: 'Big', rows: 3000 });
    expect(found).to.not.have.property('NO_SKEW');
  });
});
