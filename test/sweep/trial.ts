// One load under seeded faults, judged by one invariant: each input row has one outcome, and the org holds exactly the
// rows reported as saved, once each.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import sinon from 'sinon';
import { APIS } from '../../src/model/choices.js';
import { seededRandom } from '../../src/simulator/random.js';
import { load, resume } from '../support/engine.js';
import { hasSignals } from '../support/harness.js';
import { addAccounts, csv, resultsOf, times } from '../support/loads.js';

export const FAULTS = [
  ...['dropBefore', 'dropAfter', 'serverError', 'serverErrorAfter', 'tooManyRequests', 'concurrencyLimit'].map(
    (kind) => ({ kind, rate: 0.08 }),
  ),
  ...['maintenancePage', 'cutOff', 'halfReply', 'shortFile', 'internalError', 'redirect'].map((kind) => ({
    kind,
    rate: 0.08,
  })),
  ...['stall', 'stallAfter', 'outage'].map((kind) => ({ kind, rate: 0.02, times: 2, seconds: 0.7 })),
  ...['expireSession', 'closeJobs', 'abortJobs'].map((kind) => ({ kind, rate: 0.03, times: 3 })),
  { kind: 'abortSlowJobs', on: 'poll', rate: 0.2, times: 1, seconds: 1.2 },
  { kind: 'refusal', on: 'results', rate: 0.2 },
  { kind: 'refusal', on: 'results', rate: 0.9, times: 12 },
  { kind: 'refusal', status: 401, rate: 0.08 },
  { kind: 'dropAfter', on: ['addBatch', 'save'], rate: 0.4 },
  { kind: 'landLate', on: ['addBatch', 'closeJob', 'save'], rate: 0.3, seconds: 0.01 },
  { kind: 'landLate', on: ['addBatch', 'closeJob', 'save'], rate: 0.3, seconds: 0.15 },
  { kind: 'failBatch', rate: 0.3, report: 'agrees' },
];

/** With these, the org itself can no longer say what became of some rows. */
const BLINDING_FAULTS = [
  { kind: 'purgeJobs', rate: 0.02, times: 1 },
  ...['shortFile', 'noFile', 'lowCount'].map((report) => ({ kind: 'failBatch', rate: 0.2, report })),
];

/** As a user would, when the run has stopped until a lost request can no longer land. */
export async function waitIfTold(org, report) {
  if (report?.stop?.reason !== 'CallMayLand') return;
  await sleep(LATEST_LANDING_MS);
  org.advance();
  org.passTime(700);
}

/** Of any of the faults, in real time. */
const LATEST_LANDING_MS = 200;
const PATIENCE_SECONDS = 1;
const MOST_STOPS = 40;

const isLate = ({ kind }) => kind === 'landLate';

/** With `kills`, the real command makes the load, and is killed at random moments. Gives figures for a summary. */
export async function runTrial(home, seed, { kills = false } = {}) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const [api, operation] = [pick(APIS), pick(['insert', 'insert', 'insert', 'upsert', 'update', 'delete'])];
  const blinding = random() < 0.15 && api !== 'rest' ? [pick(BLINDING_FAULTS)] : [];
  const faults = [...times(1 + Math.floor(random() * 3), () => pick(FAULTS)), ...blinding];
  const org = await home.startOrg({
    seed,
    speed: 150,
    quirks: {
      bulk2AbortStopsAtOnce: random() < 0.5,
      gzipReplies: random() < 0.5,
      jwtSessions: random() < 0.5,
      gzipLabelOnEmptyReplies: random() < 0.5,
    },
    passingErrors: [{ rate: pick([0, 0.01]) }],
    validationRules: [{ object: 'Memo__c', field: 'Code__c', pattern: '^bad', message: 'Bad code.' }],
  });
  const { content, count, touched, oldIds } = makeLoad(org, operation, 100 + Math.floor(random() * 500), random);
  org.passTime(5);
  org.configure({ faults });

  const step = { operation, api, batchSize: 50, externalId: operation === 'upsert' ? 'Ext__c' : undefined };
  const about = `seed ${seed}: ${operation} on ${api} with ${JSON.stringify(faults)}`;
  try {
    const judge = (files) => expectOneOutcomeEach(org, files, count, touched);
    const {
      runId,
      files: first,
      stops,
    } = await (kills
      ? loadWithKills(home, org, content, step, random)
      : loadInProcess(home, org, content, step, random, judge));
    // A late request must have had the time to land.
    await sleep(faults.some(isLate) ? LATEST_LANDING_MS : 0);
    org.advance();
    judge(first);
    const files = first.unknown.length > 0 ? await askLater(home, org, runId) : first;
    judge(files);
    expect(files.unprocessed).to.deep.equal([]);
    expect(files.succeeded.filter((row) => row.sf__Created !== `${!oldIds.has(row.sf__Id)}`)).to.deep.equal([]);
    const isAborted = api === 'bulk2' && faults.some(({ kind }) => kind.startsWith('abort'));
    if (blinding.length === 0) expect(files.unknown).to.deep.equal([]);
    // A change that is not found is sent again, and its first request may land after all.
    const isRepeated = api === 'rest' && operation !== 'insert' && faults.some(isLate);
    if (blinding.length === 0 && !isAborted && !isRepeated)
      expect(org.statistics().mostSavesOfOneRecord).to.be.at.most(1);
    return { rows: count, unknown: files.unknown.length, faults: org.statistics().faults, stops };
  } catch (error) {
    throw Object.assign(error, { message: `${about}\n${error.message}` });
  } finally {
    await org.close();
  }
}

/** A resume an hour later, when the faults are over, must settle every row that the org can account for. */
async function askLater(home, org, runId) {
  org.configure({ faults: [], clock: 'instant' });
  const clock = sinon.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  return (await resume(home, org, { runId }).finally(() => clock.restore())).files;
}

/** `touched` counts the org's records that show a row's effect, by the row's name. Rows of an insert come in equal pairs. */
function makeLoad(org, operation, count, random) {
  const accounts = addAccounts(org, 25);
  const nameOf = (row) => `M${operation === 'insert' ? row >> 1 : row}`;
  const parentOf = (row) => accounts[(row >> 1) % accounts.length];
  const existing = operation === 'insert' ? 0 : operation === 'upsert' ? count >> 1 : count;
  const ids = org.insert(
    'Memo__c',
    times(existing, (row) => ({ Name: nameOf(row), Ext__c: nameOf(row), Account__c: parentOf(row) })),
  );
  const keyOf = { insert: () => '', upsert: nameOf }[operation] ?? ((row) => ids[row]);
  const header = `Name,Account__c,Code__c,${existing === count ? 'Id' : 'Ext__c'}`;
  const content = csv(
    header,
    times(count, (row) => [nameOf(row), parentOf(row), random() < 0.03 ? 'bad' : 'new', keyOf(row)].join()),
  );

  const touched = () => {
    const records = org.records('Memo__c');
    if (operation !== 'delete') return records.filter(({ Code__c }) => Code__c === 'new');
    const live = new Set(records.map(({ Id }) => Id));
    return ids.flatMap((Id, row) => (live.has(Id) ? [] : { Id, Name: nameOf(row) }));
  };
  return { content, count, touched, oldIds: new Set(ids) };
}

function expectOneOutcomeEach(org, files, count, touched) {
  const lines = Object.values(files).flatMap((rows) => rows.map((row) => Number(row.sf__Line)));
  expect(lines.sort((one, other) => one - other)).to.deep.equal(times(count, (row) => row + 2));

  const records = new Map(touched().map(({ Id, Name }) => [Id, Name]));
  for (const { sf__Id: id, Name: name } of files.succeeded) {
    expect(records.get(id), `the record of ${name}`).to.equal(name);
    records.delete(id);
  }
  const unknown = files.unknown.map(({ Name }) => Name);
  for (const name of records.values()) {
    expect(unknown, `${name} took effect, but is not reported as saved`).to.include(name);
    unknown.splice(unknown.indexOf(name), 1);
  }
}

/** `--wait` runs out at random moments too, and the report must be true at every stop. */
async function loadInProcess(home, org, content, step, random, judge) {
  const options = () => ({
    patienceSeconds: PATIENCE_SECONDS,
    waitMs: random() < 0.5 ? 20 + random() * 200 : undefined,
  });
  let [report, stops] = [await load(home, org, content, step, options()), 0];
  for (; report.state === 'stopped'; report = await resume(home, org, report, options())) {
    expect(++stops, JSON.stringify(report.stop)).to.be.below(MOST_STOPS);
    if (report.rows.total > 0) judge(report.files);
    await waitIfTold(org, report);
  }
  return { runId: report.runId, files: report.files, stops };
}

async function loadWithKills(home, org, content, step, random) {
  home.write('load.csv', content);
  home.write('bulkload.json', JSON.stringify({ steps: [{ object: 'Memo__c', file: 'load.csv', ...step }] }));
  const env = { SF_BULKLOAD_PATIENCE: String(PATIENCE_SECONDS) };
  for (let stops = 0; ; stops++) {
    expect(stops).to.be.below(MOST_STOPS);
    const running = home.bulkload(stops > 0 ? 'resume --json' : 'run -o org --no-prompt --json', { env });
    if (stops < 3) {
      const [bulkKind, nth] = [
        ['describe', 1],
        ['createJob', 1],
        ['addBatch', 6],
        ['addBatch', 6],
        ['poll', 4],
        ['results', 6],
      ][Math.floor(random() * 6)];
      const kind = step.api === 'rest' && bulkKind !== 'describe' ? 'save' : bulkKind;
      const signal = random() < 0.8 || !hasSignals ? 'SIGKILL' : 'SIGINT';
      void org.when(kind, 1 + Math.floor(random() * nth)).then(() => running.child.kill(signal));
    }
    const { code, signal, stdout, stderr, result } = await running;
    if (code === 0 || code === 68) return { runId: result.runId, files: await resultsOf(home), stops };
    expect(signal ?? code, stdout + stderr).to.be.oneOf(['SIGKILL', 69, 130]);
    await waitIfTold(org, result);
  }
}
