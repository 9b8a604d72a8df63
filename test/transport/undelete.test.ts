// The contract of every transport, as far as it applies to one that has no jobs and can only undelete.
import assert from 'node:assert/strict';
import { expect } from 'chai';
import { OrgClient } from '../../src/salesforce/client.js';
import { openDatabase } from '../../src/store/database.js';
import { Journal, JOURNAL_TABLES } from '../../src/store/journal.js';
import { hasWorkInOrg } from '../../src/transport/jobsOfRun.js';
import { openTransport } from '../../src/transport/transports.js';
import { connectTo } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv } from '../support/loads.js';

const COUNT = 450;
const PURGED = 250;

describe('the transport that undeletes', () => {
  const home = useHome();
  const spec = { step: { index: 0, name: 'Account' }, object: 'Account', operation: 'undelete' };
  let org, database, journal, stop, ids;

  async function start(settings) {
    org = await home.startOrg(settings);
    ids = addAccounts(org, COUNT);
    org.colleague.delete('Account', ids);
    org.emptyRecycleBin([ids[PURGED]]);
    database = openDatabase(home.path(`${org.orgId}-${performance.now()}.db`), {
      create: (made) => made.exec(JOURNAL_TABLES),
    });
    journal = new Journal(database);
    return newProcess();
  }
  function newProcess() {
    const client = new OrgClient(connectTo(org).client.session, { patienceMs: 2000 });
    stop = { drain: (reason) => (stop.reason ??= reason) };
    return Object.assign(openTransport({ client, journal, stop, note: assert.fail }), { client });
  }
  afterEach(() => database.close());

  const maker = {
    bodyOf: (rows) =>
      Buffer.from(
        csv(
          'Id',
          rows.map((row) => ids[row]),
        ),
      ),
    manifestOf: (rows) => ({ rows, merged: {}, unlinked: [], isLinking: false }),
  };
  const send = async (transport) => (await transport.open(spec)(maker, [...ids.keys()])).delivery;
  const linesOf = async (delivery) =>
    (await (await delivery.untilEnded()).results()).lines.map(
      ({ state, id, error }) => id ?? error?.split(':')[0] ?? state,
    );
  const upTo = (reached) => ids.with(PURGED, 'UNDELETE_FAILED').fill('unsent', reached);

  for (const shuffleUndeleteResults of [false, true]) {
    it(`gives each line its own result, ${shuffleUndeleteResults ? 'though they come in any order' : 'and leaves nothing open'}`, async () => {
      const delivery = await send(await start({ quirks: { shuffleUndeleteResults, undeleteTakesOnly200: true } }));
      expect(await linesOf(delivery)).to.deep.equal(upTo(COUNT));
      journal.release(delivery.attempt);
      expect([org.count('Account'), hasWorkInOrg(journal)]).to.deep.equal([COUNT - 1, false]);
    });
  }

  for (const kind of ['dropBefore', 'dropAfter', 'serverErrorAfter', 'halfReply', 'expireSession']) {
    it(`learns every outcome after ${kind}`, async () => {
      const transport = await start({ faults: [{ kind, on: 'undelete', nth: 2 }] });
      expect(await linesOf(await send(transport))).to.deep.equal(upTo(COUNT));
      expect(org.statistics().faults).to.equal(1);
    });
  }

  it('recovers a batch whose process died in a call, and sends no more of it', async () => {
    const dying = await start();
    void org.when('undelete', 2).then(() => dying.client.abort(new RangeError()));
    await assert.rejects((await send(dying)).untilEnded(), RangeError);
    const [delivery] = await newProcess().recover(journal.unsettled());
    expect([await linesOf(delivery), org.count('Account')]).to.deep.equal([upTo(400), 399]);
  });

  it('forgets a batch that the last process had not begun', async () => {
    await send(await start());
    expect([await newProcess().recover(journal.unsettled()), hasWorkInOrg(journal)]).to.deep.equal([[], false]);
  });

  it('makes no further call once the run is stopping', async () => {
    const transport = await start();
    void org.when('undelete', 1).then(() => stop.drain(new RangeError()));
    expect(await linesOf(await send(transport))).to.deep.equal(upTo(200));
  });

  it('stops the run and hands the rows back when the org refuses the call', async () => {
    const transport = await start({ permissions: { soap: false } });
    expect([await linesOf(await send(transport)), stop.reason.name]).to.deep.equal([upTo(0), 'UndeleteRefusedError']);
  });
});
