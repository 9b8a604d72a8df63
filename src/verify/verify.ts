import type { StartListing } from '../results/listing.js';
import { undoOf } from '../run/findRun.js';
import { RunHistory } from '../run/history/runHistory.js';
import type { PlanProvider } from '../run/planProvider.js';
import { reportOf, type RunReport, type StepReport } from '../run/report.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunStore } from '../store/runStore.js';
import { checkStep, type RecordCounts, type StepCheck } from './checkStep.js';
import { settleUnknownRows } from './settleUnknown.js';

export type StepVerification = Pick<StepReport, 'name' | 'object' | 'operation' | 'rows'> & StepCheck;

export type Verification = Pick<RunReport, 'runId' | 'state' | 'org' | 'rows'> & {
  /** No record is different or missing, and no row is unknown. */
  agrees: boolean;
  records: RecordCounts;
  /** Unknown rows that this call has proved to be saved. */
  settled: number;
  /** The unknown rows that `resume` has yet to ask the org about. */
  rowsInFlight: number;
  /** The run that has undone this one. */
  undoneBy?: string;
  steps: StepVerification[];
};

export async function verifyRun(
  store: RunStore,
  org: ConnectedOrg,
  provider: PlanProvider,
  list?: StartListing,
): Promise<Verification> {
  const settled = await settleUnknownRows(store, org, provider);
  // Another terminal may be driving the run, so its counts and its rows are taken at one moment.
  return store.atOneMoment(async () => {
    const report = reportOf(store);
    const steps: StepVerification[] = [];
    // A run that is still reading its rows has sent none.
    if (store.wasAdmitted || report.rows.succeeded > 0) {
      const history = await RunHistory.of(store, org, provider);
      for (const rows of history.steps) {
        const { name, object, operation, rows: counts } = report.steps[rows.index];
        steps.push({ name, object, operation, rows: counts, ...(await checkStep(history, rows, org, list)) });
      }
    }
    const sum = (key: keyof RecordCounts): number => steps.reduce((total, step) => total + step.records[key], 0);
    const records = { same: sum('same'), different: sum('different'), missing: sum('missing') };
    return {
      runId: report.runId,
      state: report.state,
      org: report.org,
      agrees: records.different + records.missing + report.rows.unknown === 0,
      records,
      rows: report.rows,
      settled,
      rowsInFlight: report.steps.reduce((total, step) => total + step.rowsInFlight, 0),
      undoneBy: undoOf(store),
      steps,
    };
  });
}
