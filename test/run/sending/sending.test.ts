import { expect } from 'chai';
import { load, resume } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, errorOf, expectOrgToAgree, memoFile, writesTo } from '../../support/loads.js';

describe('sending', () => {
  const home = useHome();

  it('stops at the most batches allowed when rows must go again, and allows as many on resume', async () => {
    const org = await home.startOrg({ passingErrors: [{ times: 3 }] });
    const stopped = await load(home, org, memoFile(20, addAccounts(org, 1)), { maxBatches: 1 });
    expect([stopped.stop.reason, org.statistics().batches]).to.deep.equal(['MaxBatchesReached', 1]);
    expect(stopped.rows).to.include({ succeeded: 17, unprocessed: 3 });
    const { state, files } = await resume(home, org, stopped);
    expect([state, org.statistics().batches]).to.deep.equal(['succeeded', 2]);
    expectOrgToAgree(org, files);
  });

  it('sends nothing with an assignment rule that the org lacks', async () => {
    const org = await home.startOrg();
    const { name, message } = await errorOf(
      load(home, org, 'Subject\nHelp', { object: 'Case', assignmentRule: 'Nightly' }),
    );
    expect([name, message.includes('Nightly'), writesTo(org)]).to.deep.equal(['UnknownAssignmentRuleError', true, []]);
  });
});
