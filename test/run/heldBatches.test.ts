import { expect } from 'chai';
import sinon from 'sinon';
import { cancel, load, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { csv, expectOrgToAgree, times } from '../support/loads.js';

describe('rows that the org has not accounted for', () => {
  const home = useHome();
  const impatient = { patienceSeconds: 0.4 };
  afterEach(() => sinon.restore());

  /** Many rows are equal, so that results cannot be told apart by their values. */
  const ACCOUNTS = csv(
    'Name',
    times(500, (row) => `A${row % 7}`),
  );
  const KEYED = csv(
    'Name,Ext__c',
    times(500, (row) => `A${row},K${row}`),
  );
  const step = { object: 'Account', serial: true };
  const expectAllSavedOnce = (org, report) => {
    expect([report.stop, report.rows.succeeded, org.count('Account'), report.notes]).to.deep.equal([
      undefined,
      500,
      500,
      [],
    ]);
    expectOrgToAgree(org, report.files, 'Account');
  };

  describe('in a Bulk 2.0 job that is aborted and goes quiet', () => {
    /** The job has saved its first 200 rows, and stands still until the org's clock moves. */
    async function abortMidway(quirks, content = ACCOUNTS, more = {}) {
      const org = await home.startOrg({ clock: 'virtual', quirks, model: { rowSeconds: 0.0005, chunkSeconds: 0 } });
      void org.when('poll').then(() => (org.advance(2.15), org.cause('abortJobs')));
      const stopped = await load(home, org, content, { ...step, api: 'bulk2', ...more }, impatient);
      expect(stopped.stop.reason).to.equal('JobAborted');
      expect(stopped.rows).to.include({ succeeded: 200, unprocessed: 0, unknown: 300 });
      return [org, stopped];
    }

    it('are not inserted again, and are settled when the job proves to have been slow', async () => {
      const [org, stopped] = await abortMidway();
      const ended = await resume(home, org, stopped, impatient);
      expect([ended.state, ended.rows.unknown, org.jobs().length]).to.deep.equal(['partial', 300, 1]);
      expect(ended.notes[0]).to.include(`resume --run-id ${ended.runId}`);

      org.configure({ clock: 'instant' });
      org.advance();
      const settled = await resume(home, org, ended, impatient);
      expectAllSavedOnce(org, settled);
      expect(settled.files.succeeded).to.include.deep.members(stopped.files.succeeded);
    });

    it('are loaded once the job can no longer be running', async () => {
      const [org, stopped] = await abortMidway({ bulk2AbortStopsAtOnce: true });
      org.configure({ clock: 'instant' });
      sinon.useFakeTimers({ toFake: ['Date'], now: Date.now() + 16 * 60_000 });
      expectAllSavedOnce(org, await resume(home, org, stopped, impatient));
    });

    it('do not keep a cancel from ending, and are settled after it', async () => {
      const [org, stopped] = await abortMidway();
      const cancelled = await cancel(home, org, stopped, impatient);
      expect([cancelled.stop, cancelled.rows.unknown]).to.deep.equal([undefined, 300]);
      org.advance();
      expectAllSavedOnce(org, await resume(home, org, cancelled, impatient));
    });

    it('go again at once when they have a key', async () => {
      const [org, stopped] = await abortMidway({ bulk2AbortStopsAtOnce: true }, KEYED, { externalId: 'Ext__c' });
      org.configure({ clock: 'instant' });
      expectAllSavedOnce(org, await resume(home, org, stopped, impatient));
    });
  });

  for (const api of ['bulk1', 'bulk2']) {
    for (const [content, externalId] of [[ACCOUNTS], [KEYED, 'Ext__c']]) {
      it(`are asked about on each resume while ${api} refuses the results of an ${externalId ? 'upsert' : 'insert'}`, async () => {
        const org = await home.startOrg({ faults: [{ kind: 'refusal', on: 'results' }] });
        const stopped = await load(home, org, content, { ...step, api, externalId }, impatient);
        expect([stopped.stop.reason, stopped.rows.unknown]).to.deep.equal(['ResultsRefused', 500]);
        const ended = await resume(home, org, stopped, impatient);
        expect([ended.state, ended.rows.unknown]).to.deep.equal(['partial', 500]);

        org.configure({ faults: [] });
        expectAllSavedOnce(org, await resume(home, org, ended, impatient));
        expect(org.statistics().batches).to.equal(1);
      });
    }

    it(`go again if they have a key, though their failed batch on ${api} is found only on resume`, async () => {
      const faults = [
        { kind: 'failBatch', nth: 1, report: 'shortFile' },
        { kind: 'maintenancePage', on: 'results' },
      ];
      const org = await home.startOrg({ faults });
      const stopped = await load(home, org, KEYED, { ...step, api, externalId: 'Ext__c' }, impatient);
      expect(stopped.stop.reason).to.equal('OrgUnreachable');
      org.configure({ faults: [] });
      expectAllSavedOnce(org, await resume(home, org, stopped, impatient));
    });
  }
});
