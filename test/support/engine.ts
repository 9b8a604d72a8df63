// Drives the public API in this process, for tests that need many runs: a real command costs a second to start.
import { createLoader } from '../../src/index.js';
import { connect } from '../../src/salesforce/connect.js';
import { StateFolder } from '../../src/store/stateFolder.js';
import { readResults } from './loads.js';

/** As much of a `Connection` as the loader uses, with none of sf's files behind it. */
export const connectionTo = (org) => ({
  accessToken: org.token,
  instanceUrl: org.url,
  getApiVersion: () => org.apiVersion,
  getUsername: () => org.username,
  getAuthInfoFields: () => ({ orgId: org.orgId }),
  getAuthInfo: () => ({ getConnectionOptions: () => ({ refreshFn: (_, done) => done(null, org.logIn()) }) }),
});

/** For tests of what lies below the API. */
export const connectTo = (org) => connect(connectionTo(org));

export const loaderFor = (home, org, options = {}) =>
  createLoader({ connection: org && connectionTo(org), stateDir: home.stateDir, ...options });

/** Puts a stored run in a state that no call leaves it in. */
export async function inRun(home, { runId }, change) {
  const state = new StateFolder(home.stateDir);
  await state.visit(runId, async (store) => change(store)).finally(() => state.close());
}

// Each of these takes the loader's options and the call's together, and gives the report with the first step's result rows.

/** Loads `content` as one step, however often the same rows have been loaded. */
export const load = (home, org, content, step = {}, options = {}) =>
  loadPlan(home, org, [{ file: home.write('load.csv', content), ...step }], { force: true, ...options });

/** Loads steps, of memos unless they say otherwise. A step may give the `content` of its file. */
export function loadPlan(home, org, steps, options = {}) {
  const written = steps.map(({ content, ...step }, index) => ({
    object: 'Memo__c',
    ...(content !== undefined && { file: home.write(`step-${index}.csv`, content) }),
    ...step,
  }));
  return withFiles(home, loaderFor(home, org, options).run({ steps: written }, { noPrompt: true, ...options }));
}

export const resume = (home, org, { runId }, options = {}) =>
  withFiles(home, loaderFor(home, org, options).resume({ runId, ...options }));

export const retry = (home, org, { runId }, options = {}) =>
  withFiles(home, loaderFor(home, org, options).retry({ runId, noPrompt: true, ...options }));

export const cancel = (home, org, { runId }, options = {}) =>
  withFiles(home, loaderFor(home, org, options).cancel(runId));

export const clean = (home, { runId }) => loaderFor(home).clean({ runId, noPrompt: true });

export async function withFiles(home, running) {
  const report = await running;
  await loaderFor(home).writeResults({ runId: report.runId, folder: home.path('out') });
  return { ...report, files: report.steps.length > 0 ? readResults(home, report.steps[0].name) : undefined };
}
