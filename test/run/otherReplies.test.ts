// Replies that the practice org never gives, but that nothing in Salesforce's guides rules out.
import { expect } from 'chai';
import * as engine from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, expectOrgToAgree, memoFile, times } from '../support/loads.js';
import { relayTo } from '../support/relay.js';

const refusal = (errorCode, message, status = 400) => ({ status, body: JSON.stringify([{ errorCode, message }]) });

describe('an org that answers in other ways', () => {
  const home = useHome();
  const impatient = { patienceSeconds: 1 };
  const load = (org, content, step, options) =>
    engine.load(home, org, content, { api: 'bulk1', ...step }, { ...impatient, ...options });
  const resume = (org, report) => engine.resume(home, org, report, impatient);

  async function start(answer, settings) {
    const org = await home.startOrg(settings);
    const other = await relayTo(home, org, (asked, ask) => answer(asked, ask, org));
    return { org, other, accounts: addAccounts(org, 20) };
  }

  async function loadMemos(answer, step, rows = 100) {
    const { org, other, accounts } = await start(answer);
    const report = await load(other, memoFile(rows, accounts), step, { waitMs: 4000 });
    expectOrgToAgree(org, report.files);
    return { org, report };
  }

  for (const [reason, reply] of [
    ['BatchesUsedUp', refusal('LIMIT_EXCEEDED', 'ApiBatchItems Limit exceeded')],
    ['LoadRefused', refusal('INVALIDJOBSTATE', 'Not now')],
    ['OrgUnreachable', { status: 503, body: '' }],
  ]) {
    it(`stops with ${reason} when Bulk 2.0 takes uploads but never starts them`, async () => {
      const { org, report } = await loadMemos((call) => (/UploadComplete/.test(call) ? reply : undefined), {
        api: 'bulk2',
      });
      expect([report.stop.reason, report.rows.unprocessed]).to.deep.equal([reason, 100]);
      const resumed = await resume(org, report);
      expect(resumed.state).to.equal('succeeded');
      expectOrgToAgree(org, resumed.files);
    });
  }

  it('loads although a question about automation always fails', async () => {
    const { report } = await loadMemos(
      (call) => (/FlowDefinitionView/.test(call) ? { status: 500, body: '' } : undefined),
      {},
      1000,
    );
    expect(report.state).to.equal('succeeded');
  });

  it('goes on in a new job whatever code a closed job is refused with', async () => {
    let batches = 0;
    const answer = (call) =>
      /^POST \S+\/batch /.test(call) && ++batches === 2 ? refusal('InvalidOperation', 'The job is closed') : undefined;
    const { report } = await loadMemos(answer, { serial: true, batchSize: 50 });
    expect(report.state).to.equal('succeeded');
  });

  it('does not take an internal error for proof that a batch was not made', async () => {
    let batches = 0;
    const answer = async (call, ask) =>
      /^POST \S+\/batch /.test(call) && ++batches === 2 ? (await ask()) && refusal('Unknown', 'Oops') : undefined;
    const { report } = await loadMemos(answer, { serial: true, batchSize: 50 });
    expect(report.state).to.equal('succeeded');
  });

  it('loads where endpoints are missing, and their 404 is not in the form of the API', async () => {
    const page = { status: 404, headers: { 'content-type': 'text/html' }, body: '<html>Not found</html>' };
    const { report } = await loadMemos(
      (call) => (/^\w+ \S*(limits|query|async)/.test(call) ? page : undefined),
      { api: undefined },
      1000,
    );
    expect([report.state, report.steps[0].api]).to.deep.equal(['succeeded', 'bulk2']);
  });

  for (const api of ['bulk1', 'bulk2']) {
    it(`keeps results for later when the user may not fetch them now, on ${api}`, async () => {
      const disabled = refusal('API_CURRENTLY_DISABLED', 'API is disabled for this User', 403);
      const { org, report } = await loadMemos((call) => (/^GET \S+result/i.test(call) ? disabled : undefined), { api });
      expect((await resume(org, report)).state).to.equal('succeeded');
    });
  }

  it('reports rows as unknown when their job is gone, whatever the code', async () => {
    const gone = refusal('InvalidUrl', 'No such job', 404);
    const { report } = await loadMemos((call) => (/^GET \S+\/job\//.test(call) ? gone : undefined));
    expect([report.state, report.rows.unknown]).to.deep.equal(['partial', 100]);
  });

  describe('a batch that ends early, with a count that is too low and a result file that is cut to match', () => {
    const firstLines = ({ body }, rows) => ({ status: 200, body: body.split(/(?<=\n)/, 1 + rows).join('') });
    const noAccess = refusal('INVALIDJOBSTATE', 'Not now');

    /** The org saves `saved` of 75 rows, and counts `counted`. `alter` gets its other replies. */
    async function loadMiscounted(api, { saved, counted, state = 'Failed' }, alter) {
      let first;
      const answer = async (call, ask) => {
        if (!call.startsWith('GET ') || !call.includes((first ??= /^GET \S+\/(750\w+)/.exec(call)?.[1])))
          return undefined;
        const reply = await ask();
        const body = reply.body
          .replace(new RegExp(`(?<=numberRecordsProcessed(>|":))${saved}\\b`), counted)
          .replace(/(?<=state(>|":"))Failed/, state);
        return alter(call, reply) ?? { status: reply.status, body };
      };
      const faults = [{ kind: 'failBatch', nth: 1, afterRows: saved }];
      const { org, other, accounts } = await start(answer, { faults, speed: 100 });
      const { files } = await load(other, memoFile(75, accounts), { api });
      return { unknown: files.unknown.length, records: org.count('Memo__c') };
    }
    const cutTo = (rows) => (call, reply) => (call.includes('successfulResults') ? firstLines(reply, rows) : undefined);

    for (const [saved, counted] of [
      [50, 25],
      [50, 0],
      [75, 25],
      [75, 0],
    ]) {
      it(`sends again only what Bulk 2.0 lists as unprocessed, with ${saved} saved and ${counted} counted`, async () => {
        const got = await loadMiscounted('bulk2', { saved, counted }, cutTo(counted));
        expect(got).to.deep.equal({ unknown: saved - counted, records: 75 });
      });
    }

    it('sends no row again while Bulk 2.0 refuses that list', async () => {
      const alter = (call, reply) => (call.includes('unprocessed') ? noAccess : cutTo(25)(call, reply));
      const got = await loadMiscounted('bulk2', { saved: 50, counted: 25 }, alter);
      expect(got).to.deep.equal({ unknown: 50, records: 50 });
    });

    it('reads the file of Bulk v1 again, which has no such list', async () => {
      let reads = 0;
      const alter = (call, reply) => (call.includes('/result') && reads++ === 0 ? firstLines(reply, 25) : undefined);
      const got = await loadMiscounted('bulk1', { saved: 50, counted: 25 }, alter);
      expect(got).to.deep.equal({ unknown: 25, records: 50 });
    });

    it('does not take any refusal of that file for proof that no row was reached', async () => {
      const alter = (call) => (call.includes('/result') ? noAccess : undefined);
      const got = await loadMiscounted('bulk1', { saved: 50, counted: 0 }, alter);
      expect(got).to.deep.equal({ unknown: 75, records: 50 });
    });

    it('reads the file of an aborted batch that has taken time', async () => {
      const got = await loadMiscounted('bulk1', { saved: 50, counted: 0, state: 'NotProcessed' }, () => undefined);
      expect(got).to.deep.equal({ unknown: 25, records: 50 });
    });
  });

  it('believes the result files of a failed Bulk 2.0 job that counts no rows', async () => {
    const answer = async (call, ask) => {
      if (!/^GET \S+\/ingest\/\w+ /.test(call)) return undefined;
      const job = { ...JSON.parse((await ask()).body), state: 'Failed', numberRecordsProcessed: 0 };
      return { status: 200, body: JSON.stringify(job) };
    };
    expect((await loadMemos(answer, { api: 'bulk2' })).report.state).to.equal('succeeded');
  });

  it('does not resend a batch with a column that the org does not know, though its name has "lock" in it', async () => {
    const stateMessage = '<stateMessage>InvalidBatch : Field name not found : Block__c</stateMessage>';
    const answer = async (call, ask) => {
      if (!/^GET \S+\/batch /.test(call)) return undefined;
      const { body } = await ask();
      return { status: 200, body: body.replaceAll('<state>Queued</state>', `<state>Failed</state>${stateMessage}`) };
    };
    const { other, accounts } = await start(answer, { model: { workers: 0 } });
    const { rows, batches } = await load(other, memoFile(10, accounts));
    expect([rows.failed, batches]).to.deep.equal([10, 1]);
  });

  it('needs no result file of a query that found nothing', async () => {
    const empty = { status: 200, body: '' };
    const { other, accounts } = await start((call) => (/jobs\/query\/\w+\/results/.test(call) ? empty : undefined));
    const rows = times(10_001, (row) => `M${row},${accounts[row % 20]}`);
    expect((await load(other, csv('Ext__c,Account__c', rows), { externalId: 'Ext__c' })).state).to.equal('succeeded');
  });

  it('does not take names of 18 characters for Ids that Bulk 2.0 could confuse', async () => {
    const { other } = await start(() => undefined);
    const names = times(100, (row) => `Customer${String(row).padStart(10, '0')}`);
    const { state, batches } = await load(other, csv('Name', names), { object: 'Account', api: 'bulk2' });
    expect([state, batches]).to.deep.equal(['succeeded', 1]);
  });
});
