// Drives the engine in this process, for tests that need many runs: a real command costs a second to start.
import { OrgClient } from '../../src/salesforce/client.js';
import { OrgSchema } from '../../src/salesforce/describe.js';
import { completePlan } from '../../src/plan/planFile.js';
import { writeResultFiles } from '../../src/output/resultFiles.js';
import { drive } from '../../src/run/drive.js';
import { withRun } from '../../src/run/findRun.js';
import { cleanRuns } from '../../src/run/clean.js';
import { retryRun, startRun } from '../../src/run/runs.js';
import { readResults } from './loads.js';

export function connectTo(org) {
  let { token } = org;
  const renew = async (expired) => void (expired === token && (token = org.logIn()));
  const { orgId, username, url: instanceUrl, apiVersion } = org;
  const client = new OrgClient({ orgId, username, instanceUrl, apiVersion, token: () => token, renew });
  return { client, schema: new OrgSchema(client) };
}

/** Loads `content` as one step, and gives the report with the result files' rows. */
export async function load(home, org, content, step = {}, options = {}) {
  process.env.SF_BULKLOAD_DIR = home.stateDir;
  home.write('load.csv', content);
  const plan = completePlan([{ object: 'Memo__c', file: 'load.csv', ...step }], home.dir);
  return withFiles(home, await startRun(plan, connectTo(org), { events: {}, noPrompt: true, force: true, ...options }));
}

/** Loads steps whose `content` is given, with every guard on. */
export async function loadPlan(home, org, steps, options = {}) {
  process.env.SF_BULKLOAD_DIR = home.stateDir;
  const drafts = steps.map(({ content, ...step }, index) => ({
    object: 'Memo__c',
    ...step,
    file: home.write(`step-${index}.csv`, content),
  }));
  return withFiles(
    home,
    await startRun(completePlan(drafts, home.dir), connectTo(org), { events: {}, noPrompt: true, ...options }),
  );
}

export async function retry(home, _org, { runId }, options = {}) {
  process.env.SF_USE_GENERIC_UNIX_KEYCHAIN = 'true';
  return withFiles(home, await retryRun({ runId, events: {}, noPrompt: true, settings: {}, reading: {}, ...options }));
}

export const clean = async (_home, { runId }) => cleanRuns([runId]);

export async function resume(home, org, { runId }, options = {}, connected = connectTo(org)) {
  const report = await withRun(
    runId,
    (store, index) => store.tryLock() && drive(store, connected, index, { events: {}, ...options }),
  );
  return withFiles(home, report);
}

async function withFiles(home, report) {
  await withRun(report.runId, (store) => writeResultFiles(store, home.path('out')));
  return { ...report, files: readResults(home, report.steps[0].name) };
}
