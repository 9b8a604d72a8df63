// What every transport must do.
import assert from 'node:assert/strict';
import { expect } from 'chai';
import sinon from 'sinon';
import { APIS } from '../../src/model/choices.js';
import { OrgClient } from '../../src/salesforce/client.js';
import { OrgSchema } from '../../src/salesforce/describe.js';
import { openDatabase } from '../../src/store/database.js';
import { Journal, JOURNAL_TABLES } from '../../src/store/journal.js';
import { deleteFromOrg } from '../../src/transport/deleteJobs.js';
import { apisOfSteps, hasWorkInOrg } from '../../src/transport/jobsOfRun.js';
import { openTransport } from '../../src/transport/transports.js';
import { connectTo } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { csv, times } from '../support/loads.js';

const NAMES = ['one', 'bad', 'two', 'two'];
const ROWS = [...NAMES.keys()];
const maker = {
  bodyOf: (rows) =>
    Buffer.from(
      csv(
        'Name',
        rows.map((row) => NAMES[row]),
      ),
    ),
  manifestOf: (rows) => ({ rows, merged: {}, unlinked: [], isLinking: false }),
};

for (const api of APIS) {
  describe(`the transport for ${api}`, () => {
    const home = useHome();
    const spec = { step: { index: 0, name: 'Account' }, api, object: 'Account', operation: 'insert' };
    const sending = api === 'rest' ? 'save' : 'addBatch';
    let org, database, journal, stop;

    async function start(settings) {
      const validationRules = [{ object: 'Account', field: 'Name', pattern: '^bad', message: 'No.' }];
      org = await home.startOrg({ validationRules, ...settings });
      database = openDatabase(home.path(`${org.orgId}-${performance.now()}.db`), {
        create: (made) => made.exec(JOURNAL_TABLES),
      });
      journal = new Journal(database);
      return newProcess();
    }
    function newProcess() {
      const client = new OrgClient(connectTo(org).client.session, { patienceMs: 400 });
      stop = { drain: (reason) => (stop.reason ??= reason) };
      const host = {
        client,
        schema: new OrgSchema(client),
        journal,
        stop,
        note: assert.fail,
        makersOf: () => new Map(),
      };
      return Object.assign(openTransport(host), { client, schema: host.schema });
    }
    afterEach(() => database.close());

    async function resultsOf(transport, delivery) {
      const ending = delivery.untilEnded();
      while (transport.needsPolling) await transport.poll();
      const { lines, ...results } = await (await ending).results();
      return { ...results, lines: times(lines.length, (line) => lines.at(line)) };
    }
    async function resultsAnHourLater() {
      const clock = sinon.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000, shouldAdvanceTime: true });
      const transport = newProcess();
      return resultsOf(transport, (await transport.recover(journal.unsettled()))[0]).finally(() => clock.restore());
    }
    function expectSavedOnce({ lines, isProvisional }) {
      expect(lines.map(({ id, error }) => (id ? org.record(id).Name : error.split(':')[1]))).to.deep.equal(
        NAMES.with(1, 'No.'),
      );
      expect([new Set(lines.map(({ id }) => id)).size, org.count('Account'), isProvisional]).to.deep.equal([
        4,
        3,
        false,
      ]);
    }
    const statesOf = ({ lines }) => [...new Set(lines.map(({ state }) => state))];

    it('gives each line its own result, in the order of the batch, and leaves nothing open', async () => {
      const transport = await start();
      const { delivery, unsent } = await transport.open(spec)(maker, ROWS);
      expect([unsent, hasWorkInOrg(journal), apisOfSteps(journal).get(0)]).to.deep.equal([[], true, api]);
      expectSavedOnce(await resultsOf(transport, delivery));
      journal.release(delivery.attempt);
      await transport.close();
      expect([hasWorkInOrg(journal), org.jobs().filter(({ state }) => state === 'Open')]).to.deep.equal([false, []]);
    });

    for (const kind of ['dropBefore', 'dropAfter', 'serverErrorAfter', 'halfReply']) {
      it(`learns which rows the org has after ${kind}, so that sending the others saves each once`, async () => {
        const transport = await start({ faults: [{ kind, on: sending, nth: 1 }] });
        const { delivery, unsent } = await transport.open(spec)(maker, ROWS);
        if (!delivery) expect([unsent, journal.unsettled(), org.count('Account')]).to.deep.equal([ROWS, [], 0]);
        let results = delivery
          ? await resultsOf(transport, delivery)
          : { lines: ROWS.map(() => ({ state: 'unsent' })) };
        if (results.isProvisional) results = await resultsAnHourLater();
        const left = ROWS.filter((row) => results.lines[row].state === 'unsent');
        const next = newProcess();
        const again = left.length > 0 ? await resultsOf(next, (await next.open(spec)(maker, left)).delivery) : results;
        const lines = results.lines.map((line, row) => again.lines[left.indexOf(row)] ?? line);
        expectSavedOnce({ ...again, lines });
      });
    }

    it('learns what became of a batch whose results the last process did not live to store', async () => {
      const dying = await start();
      await resultsOf(dying, (await dying.open(spec)(maker, ROWS)).delivery);
      const transport = newProcess();
      expectSavedOnce(await resultsOf(transport, (await transport.recover(journal.unsettled()))[0]));
    });

    it('sends nothing once the run is stopping', async () => {
      const transport = await start();
      stop.drain(new RangeError());
      const { delivery, unsent } = await transport.open(spec)(maker, ROWS);
      expect([delivery, unsent, journal.unsettled(), org.count('Account')]).to.deep.equal([undefined, ROWS, [], 0]);
    });

    it('knows that the org lacks a batch for which no connection was made', async () => {
      const transport = await start();
      await transport.schema.describe('Account');
      await org.close();
      const sending = transport.open(spec)(maker, ROWS);
      await assert.rejects(
        sending.then(({ delivery }) => delivery.untilEnded()),
        { name: 'OrgUnreachableError' },
      );
      expect(await newProcess().recover(journal.unsettled())).to.deep.equal([]);
    });

    // The rest is about what jobs keep in the org.
    if (api === 'rest') return;

    for (const on of ['poll', 'results']) {
      for (const status of [400, 401, 404]) {
        it(`asks again after one ${status} in reply to ${on}`, async () => {
          const faults = [{ kind: 'refusal', on, status, nth: 1 }];
          const transport = await start({ faults });
          expectSavedOnce(await resultsOf(transport, (await transport.open(spec)(maker, ROWS)).delivery));
          expect(org.statistics().faults).to.equal(1);
        });
      }
    }

    it('recovers a batch whose acceptance the last process did not live to record', async () => {
      const dying = await start();
      journal.accept = () => assert.fail('the process ends here');
      await assert.rejects(dying.open(spec)(maker, ROWS));
      journal = new Journal(database);
      const transport = newProcess();
      const [delivery] = await transport.recover(journal.unsettled());
      expectSavedOnce(await resultsOf(transport, delivery));
    });

    it('says that the lines of a batch that the org has purged are unknown for good', async () => {
      await (await start()).open(spec)(maker, ROWS);
      org.cause('purgeJobs');
      const transport = newProcess();
      const results = await resultsOf(transport, (await transport.recover(journal.unsettled()))[0]);
      expect([statesOf(results), results.isProvisional]).to.deep.equal([['unknown'], false]);
    });

    it('cancels a batch that has not started, which the next process knows too', async () => {
      const cancelling = await start({ model: { workers: 0 } });
      await cancelling.open(spec)(maker, ROWS);
      await cancelling.cancel();
      const transport = newProcess();
      const results = await resultsOf(transport, (await transport.recover(journal.unsettled()))[0]);
      org.configure({ model: { workers: 1 } });
      expect([statesOf(results), org.count('Account'), stop.reason]).to.deep.equal([['unsent'], 0, undefined]);
    });

    it('stops the run and hands the rows back when the org refuses the load', async () => {
      const transport = await start();
      const { delivery, unsent } = await transport.open({ ...spec, operation: 'hardDelete' })(maker, ROWS);
      expect([delivery, unsent, stop.reason.name]).to.deep.equal([undefined, ROWS, 'LoadRefusedError']);
    });

    it('leaves an abandoned batch in the journal', async () => {
      const transport = await start({ model: { workers: 0 } });
      const ending = (await transport.open(spec)(maker, ROWS)).delivery.untilEnded();
      transport.abandon(new RangeError());
      await assert.rejects(ending, RangeError);
      expect(journal.unsettled()).to.have.length(1);
    });

    it('deletes what the org lets it delete, and survives an org that is gone', async () => {
      const transport = await start();
      await transport.open(spec)(maker, ROWS);
      const { left } = await deleteFromOrg(journal, () => Promise.reject(new Error('logged out')));
      expect(await deleteFromOrg(journal, async () => transport.client)).to.deep.equal({ deleted: left, left: 0 });
      expect(org.jobs()).to.have.length(1 - left);
    });
  });
}
