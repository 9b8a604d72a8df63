import { expect } from 'chai';
import { load, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, expectOrgToAgree, memoFile, times, writesTo } from '../support/loads.js';

describe('errors from the org', () => {
  const home = useHome();
  const start = async (settings, rows, step) => {
    const org = await home.startOrg(settings);
    const report = await load(home, org, memoFile(rows, addAccounts(org, 100)), step);
    expectOrgToAgree(org, report.files);
    return [org, report];
  };
  const expectResumeToFinish = async (org, stopped) => {
    const report = await resume(home, org, stopped);
    expect(report.state).to.equal('succeeded');
    expectOrgToAgree(org, report.files);
  };

  it('resends passing errors', async () => {
    const [org, report] = await start({ passingErrors: [{ rate: 0.05 }] }, 1000);
    expect(org.statistics().rowsFailed).to.be.above(0);
    expect(report.state).to.equal('succeeded');
  });

  for (const [error, sends] of [
    ['SERVER_UNAVAILABLE:down:--', 6],
    ['UNKNOWN_EXCEPTION:oops:--', 2],
    ['ENTITY_IS_LOCKED:approval:--', 1],
  ]) {
    it(`sends a row that always gets ${error} ${sends} times`, async () => {
      for (const api of ['bulk1', 'rest']) {
        const [org, report] = await start({ passingErrors: [{ error }] }, 1, { api });
        expect([org.statistics().rowsFailed, report.files.failed[0].sf__Error]).to.deep.equal([sends, error]);
      }
    });
  }

  it('resends governor-limit errors in smaller batches, within the budget', async () => {
    const triggers = [{ object: 'Memo__c', mostRows: 30 }];
    const [, report] = await start({ triggers }, 3000);
    expect(report.state).to.equal('succeeded');
    expect(report.batches).to.be.below(250);

    const [org, tight] = await start(
      { triggers: [{ object: 'Memo__c', mostRows: 3 }], allowances: { batches: 400 } },
      900,
    );
    expect(tight.rows.failed).to.be.above(0);
    expect(org.statistics().batches).to.be.at.most(50);
  });

  it('stops early when all rows fail for one cause, and sends them again once it is mended', async () => {
    const [org, report] = await start(
      {
        speed: 300,
        validationRules: [{ object: 'Memo__c', field: 'Name', pattern: '^M', message: 'Closed for loading.' }],
      },
      60_000,
      { batchSize: 200 },
    );
    expect(report.stop.message).to.include('Closed for loading.');
    expect(report.rows.unprocessed).to.be.above(20_000);
    org.configure({ clock: 'instant', validationRules: [] });
    await expectResumeToFinish(org, report);
  });

  it('does not stop early for bad rows at the top of a file', async () => {
    const org = await home.startOrg({
      validationRules: [{ object: 'Account', field: 'Name', pattern: '^bad', message: 'No.' }],
    });
    const report = await load(
      home,
      org,
      csv(
        'Name',
        times(40_000, (row) => (row < 30_000 ? 'bad' : 'good')),
      ),
      { object: 'Account', batchSize: 200 },
    );
    expect(report.rows).to.include({ succeeded: 10_000, failed: 30_000 });
  });

  it('stops resumably in a full org, with the rows that did not fit unprocessed', async () => {
    const [org, report] = await start({ allowances: { storageMb: 2 }, permissions: { limits: false } }, 2000);
    expect(report.stop.reason).to.equal('StorageFull');
    expect(report.rows.succeeded).to.be.within(1, 1024);
    expect(report.rows).to.include({ failed: 0, unknown: 0 });
    org.configure({ allowances: { storageMb: 100 } });
    await expectResumeToFinish(org, report);
  });

  for (const api of ['bulk1', 'bulk2']) {
    it(`meets the end of the day's batches and API calls without loss, on ${api}`, async () => {
      const [org, report] = await start({ allowances: { batches: 3 }, permissions: { limits: false } }, 2000, { api });
      expect(report.stop.reason).to.equal('BatchesUsedUp');
      expect(report.rows).to.include({ succeeded: 600, unprocessed: 1400 });

      org.configure({ allowances: { batches: 100, apiCalls: org.statistics().apiCalls + 12 } });
      const again = await resume(home, org, report);
      expect(again.stop.reason).to.equal('ApiCallsUsedUp');
      expectOrgToAgree(org, again.files);
      org.configure({ allowances: { apiCalls: 10_000 } });
      await expectResumeToFinish(org, report);
    });
  }

  it('checks the allowances before it sends, and fits a load into few batches when it must', async () => {
    const [org, report] = await start({ allowances: { batches: 1 } }, 20_000);
    expect([report.stop.reason, writesTo(org).length]).to.deep.equal(['AllowanceTooSmall', 0]);
    org.configure({ allowances: { batches: 2 } });
    await expectResumeToFinish(org, report);
  });

  it('keeps file order with serial when Bulk 2.0 needs two rows in different jobs', async () => {
    const org = await home.startOrg();
    await load(home, org, csv('Name', ['a', 'A', 'b']), { object: 'Account', api: 'bulk2', serial: true });
    expect(org.records('Account').map(({ Name }) => Name)).to.deep.equal(['a', 'A', 'b']);
  });

  it('turns to Bulk 2.0 when the org refuses v1', async () => {
    const [, report] = await start({ permissions: { bulk1: false } }, 1000);
    expect([report.state, report.steps[0].api]).to.deep.equal(['succeeded', 'bulk2']);
  });

  it('matches the shuffled, rewritten results of Bulk 2.0, also for rows that are alike', async () => {
    const org = await home.startOrg({
      validationRules: [{ object: 'Memo__c', field: 'Code__c', pattern: '^0', message: 'No zero.' }],
    });
    const [account] = addAccounts(org, 1);
    const rows = ['1.50,', '1.50,', '1.5,', '912260031,', ',012', ',12', ', 12', ',#N/A', ',', ',AB', ',ab'];
    const { files } = await load(
      home,
      org,
      csv(
        'Name,Account__c,Moment__c,Amount__c,Code__c',
        rows.map((row) => `M,${account},2027-01-02T03:04:05+01:00,${row}`),
      ),
      { api: 'bulk2' },
    );
    expectOrgToAgree(org, files);
    expect([files.failed.map(({ Code__c }) => Code__c), files.unknown]).to.deep.equal([['012'], []]);
    for (const { sf__Id: id, Amount__c: amount, Code__c: code } of files.succeeded) {
      expect(org.record(id)).to.include({
        Amount__c: amount ? Number(amount) : null,
        Code__c: code.replace('#N/A', '').trim() || null,
      });
    }
  });
});
