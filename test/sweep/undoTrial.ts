// A plan that creates, changes and deletes, and then its undo, both under seeded faults and stops. The invariant:
// afterwards the org's records are as they were, field for field.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import { APIS } from '../../src/model/choices.js';
import { seededRandom } from '../../src/simulator/random.js';
import { loaderFor } from '../support/engine.js';
import { addAccounts, csv, times } from '../support/loads.js';
import { snapshot } from '../undo/support.js';
import { FAULTS, waitIfTold } from './trial.js';

const [ACCOUNTS, MEMOS] = [20, 60];
const MOST_STOPS = 60;

const UNDELETE_FAULTS = [
  ...['dropBefore', 'dropAfter', 'serverErrorAfter', 'halfReply'].map((kind) => ({ kind, on: 'undelete', rate: 0.4 })),
  { kind: 'landLate', on: 'undelete', rate: 0.4, seconds: 0.05 },
];

/** With `kills`, the real commands do the work, and are killed at random moments. Gives figures for a summary. */
export async function runUndoTrial(home, seed, { kills = false } = {}) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  // After these, an undo rightly waits a quarter of an hour for the org.
  const settling = FAULTS.filter(({ kind, on }) => !kind.startsWith('abort') && on !== 'results');
  const faults = [pick(settling), pick(settling), pick(UNDELETE_FAULTS)];
  const org = await home.startOrg({
    seed,
    speed: 600,
    clockSkewSeconds: pick([0, -900, 900]),
    quirks: {
      shuffleUndeleteResults: random() < 0.5,
      rollUpsModifyParent: random() < 0.5,
      gzipReplies: random() < 0.5,
    },
    passingErrors: [{ rate: pick([0, 0.02]) }],
    validationRules: [{ object: 'Memo__c', field: 'Code__c', pattern: '^bad', message: 'Bad code.' }],
  });
  const steps = makePlan(home, org, random, pick);
  const before = snapshot(org);
  org.passTime(5);
  // A Bulk 2.0 job that is closed for its age is aborted too.
  org.configure({ faults: faults.filter(({ kind }) => kind !== 'closeJobs' || steps[0].api !== 'bulk2') });

  try {
    const stops = await (kills ? withKills(home, org, steps, random, pick) : inProcess(home, org, steps, random));
    // A late request must have had the time to land.
    await sleep(200);
    org.advance();
    const left = differences(before, snapshot(org));
    expect(left.length, left.join('\n')).to.equal(0);
    return { faults: org.statistics().faults, stops };
  } catch (error) {
    throw Object.assign(error, {
      message: `seed ${seed}: undo on ${steps[0].api} with ${JSON.stringify(faults)}\n${error.message}`,
    });
  } finally {
    await org.close();
  }
}

function makePlan(home, org, random, pick) {
  const accounts = addAccounts(org, ACCOUNTS, (row) => ({ Site: pick([null, `site ${row}`, '#N/A']) }));
  const memoOf = (row) => ({
    Name: `M${row}`,
    Ext__c: `M${row}`,
    Account__c: accounts[row % ACCOUNTS],
    Code__c: pick([null, 'old']),
    Done__c: random() < 0.5,
  });
  const memos = org.insert('Memo__c', times(MEMOS, memoOf));
  // Lookups to the children of other accounts.
  org.update(
    'Account',
    accounts.map((Id) => ({
      Id,
      Primary_Contact__c: org.insert('Contact', [{ LastName: 'Old', AccountId: pick(accounts) }])[0],
    })),
  );
  org.update(
    'Memo__c',
    memos.slice(1).map((Id, row) => ({ Id, Parent__c: memos[row] })),
  );
  const some = (ids, share) => ids.filter((_, row) => row === 0 || random() < share);
  const account = () => `A${Math.floor(random() * ACCOUNTS * 1.5)}`;
  const tuning = { api: pick(APIS), batchSize: 15 };
  const step = (name, own, header, rows) => ({
    name,
    file: home.write(`${name}.csv`, csv(header, rows)),
    ...own,
    ...tuning,
  });
  const accountRows = times(
    ACCOUNTS * 2,
    (row) =>
      `A${row % (ACCOUNTS * 1.5)},Name ${row},${pick(['', '#N/A', 'new'])},${row > 0 && row < ACCOUNTS * 1.5 && random() < 0.4 ? `A${Math.floor(random() * row)}` : ''}`,
  );
  const memoRows = times(
    MEMOS,
    () =>
      `M${Math.floor(random() * MEMOS * 1.5)},Memo,${account()},${pick(['', '#N/A', 'new', 'new', 'bad'])},${random() < 0.5}`,
  );
  return [
    step('accounts', { object: 'Account', externalId: 'Ext__c' }, 'Ext__c,Name,Site,Parent.Ext__c', accountRows),
    step(
      'memos',
      { object: 'Memo__c', externalId: 'Ext__c' },
      'Ext__c,Name,Account__r.Ext__c,Code__c,Done__c',
      memoRows,
    ),
    step(
      'contacts',
      { object: 'Contact' },
      'LastName,Account.Ext__c',
      times(20, (row) => `C${row},${account()}`),
    ),
    step('oldMemos', { object: 'Memo__c', operation: 'delete' }, 'Id', some(memos, 0.2)),
    step('oldAccounts', { object: 'Account', operation: 'delete' }, 'Id', some(accounts, 0.2)),
  ];
}

/** The run is finished, cancelled or left stopped. The undo is stopped, cancelled and given again until it is done. */
async function inProcess(home, org, steps, random) {
  const loader = loaderFor(home, org, { patienceSeconds: 1 });
  const options = () => ({ noPrompt: true, force: false, waitMs: random() < 0.6 ? 50 + random() * 500 : undefined });
  let [report, stops] = [await loader.run({ steps }, { ...options(), force: true }), 0];
  // While a request by REST may still land, an undo rightly waits.
  const isOpen = () => steps[0].api === 'rest' && report.rows.unknown > 0;
  for (; report.state === 'stopped' && (report.rows.succeeded === 0 || isOpen() || random() < 0.8); stops++) {
    await waitIfTold(org, report);
    report = await (report.rows.succeeded > 0 && !isOpen() && random() < 0.1
      ? loader.cancel()
      : loader.resume(options()));
  }
  for (; (report = await loader.undo(options())).state !== 'succeeded'; stops++) {
    expect(stops, JSON.stringify(report.stop)).to.be.below(MOST_STOPS);
    expect(report.state, JSON.stringify(report.steps.map(({ causes }) => causes))).to.equal('stopped');
    await waitIfTold(org, report);
    if (random() < 0.2) await loader.cancel();
  }
  return stops;
}

async function withKills(home, org, steps, random, pick) {
  home.write('bulkload.json', JSON.stringify({ steps }));
  const sending = steps[0].api === 'rest' ? 'save' : 'addBatch';
  const killed = async (command, requests) => {
    const running = home.bulkload(`${command} --no-prompt --json`, { env: { SF_BULKLOAD_PATIENCE: '1' } });
    if (requests) void requests().then(() => running.child.kill('SIGKILL'));
    return running;
  };
  await killed('run -o org --force', () => org.when(sending, 5 + Math.floor(random() * 14)));
  // While a request by REST may still land, an undo rightly waits.
  for (
    let tries = 0, result;
    sending === 'save' && (!result || (result.state === 'stopped' && result.rows.unknown > 0));
    tries++
  ) {
    expect(tries, JSON.stringify([result?.stop, result?.rows])).to.be.below(MOST_STOPS);
    await waitIfTold(org, result);
    ({ result } = await killed('resume'));
  }
  for (let stops = 1; ; stops++) {
    expect(stops).to.be.below(MOST_STOPS);
    const moment = () =>
      org.when(
        ...pick([
          [sending === 'save' ? 'query' : 'createJob', 1],
          ['undelete', 1],
          [sending, 1],
          [sending, 3],
          [sending === 'save' ? 'save' : 'poll', 2],
        ]),
      );
    const { code, signal, stdout, stderr, result } = await killed('undo', stops < 4 ? moment : undefined);
    // The faults may have stopped the run before its first save. The org must then be as it was too.
    if (code === 0 || (stdout.includes('"NothingSavedError"') && org.statistics().rowsSaved === 0)) return stops;
    expect(
      signal ?? code,
      result ? JSON.stringify(result.steps.flatMap(({ causes }) => causes)) : stdout + stderr,
    ).to.be.oneOf(['SIGKILL', 69]);
    await waitIfTold(org, result);
  }
}

const differences = (before, after) =>
  Object.keys({ ...before, ...after }).flatMap((id) =>
    before[id] && after[id]
      ? Object.entries(before[id]).flatMap(([field, old]) =>
          isDeepStrictEqual(old, after[id][field]) ? [] : `${id} ${field}: ${old} -> ${after[id][field]}`,
        )
      : `${id} is ${after[id] ? 'left over' : 'gone'}`,
  );
