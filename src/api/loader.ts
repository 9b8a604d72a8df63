import type { Analysis } from '../analysis/analyze.js';
import type { TimedBatch } from '../analysis/forecast.js';
import type { OrgJobs } from '../analysis/orgJobs.js';
import type { ExportRequest, ExportResult } from '../export/exportQuery.js';
import type { ResultRow } from '../results/resultRows.js';
import type { CleanResult } from '../run/clean.js';
import { listRuns, type RunList, statusOf } from '../run/findRun.js';
import type { RunReport } from '../run/report.js';
import type { ResumeOptions, RetryOptions, RunOptions } from '../run/runs.js';
import type { OpenOutput } from '../store/outputSet.js';
import type { DiffOptions, DiffResult, VerifyOptions, VerifyResult } from './compare.js';
import type { DatasetRequest, DatasetResult } from './dataset.js';
import type { DraftRequest } from './draft.js';
import { CallHost, type LoaderOptions } from './host.js';
import type { Load } from './load.js';
import type { PlanOutcome } from './plan.js';
import type { FolderCheck } from './resultFolder.js';
import type { ResultsRequest, WrittenResults } from './results.js';
import type { CleanRequest } from './runs.js';
import type { UndoOptions } from './undo.js';

/** Whatever the commands do. Calls may run at the same time. Without a `runId`, a call takes the newest run. */
export class Loader {
  public constructor(private readonly options: LoaderOptions) {}

  /** Writes a plan file for some files, a migration or another tool's file, and tells what it would do. */
  public async draft(request: DraftRequest): Promise<PlanOutcome> {
    return this.call(async (host) => (await import('./draft.js')).draftPlan(host, request));
  }

  /** Tells a load's order, size and time. It changes nothing. */
  public async plan(load: Load): Promise<PlanOutcome> {
    return this.call(async (host) => (await import('./plan.js')).planLoad(host, load));
  }

  /** Finds what will fail or be slow. It changes nothing. */
  public async analyze(load: Load): Promise<Analysis & { timeline: TimedBatch[] }> {
    return this.call(async (host) => (await import('./plan.js')).analyzeLoad(host, load));
  }

  /** Tells what a load would create, change and delete. It changes nothing. */
  public async diff(load: Load, options: DiffOptions = {}): Promise<DiffResult> {
    return this.call(async (host) => (await import('./compare.js')).diffLoad(host, load, options));
  }

  /** Rejects only when nothing was sent. Failed rows and stops are in the report. */
  public async run(load: Load, options: RunOptions = {}): Promise<RunReport> {
    return this.call(async (host) => (await import('./runs.js')).runLoad(host, load, options));
  }

  public async resume(options: ResumeOptions = {}): Promise<RunReport> {
    return this.call(async (host) => (await import('./runs.js')).resumeRun(host, options));
  }

  /** Sends a finished run's failed and unprocessed rows again. */
  public async retry(options: RetryOptions = {}): Promise<RunReport> {
    return this.call(async (host) => (await import('./runs.js')).retryRun(host, options));
  }

  /** Compares the org with what a run sent, and settles the unknown rows that prove to be saved. */
  public async verify(options: VerifyOptions = {}): Promise<VerifyResult> {
    return this.call(async (host) => (await import('./compare.js')).verify(host, options));
  }

  /** Reverses a run, by default the newest that is not an undo. The undo is a run of its own. */
  public async undo(options: UndoOptions = {}): Promise<RunReport> {
    return this.call(async (host) => (await import('./undo.js')).undoRun(host, options));
  }

  public async cancel(runId?: string): Promise<RunReport> {
    return this.call(async (host) => (await import('./runs.js')).cancelRun(host, runId));
  }

  public async status(runId?: string): Promise<RunReport> {
    return this.call(async ({ state, orgId }) => statusOf(state, runId, orgId));
  }

  /** Newest first. With a connection, only those of its org. */
  public async runs(): Promise<RunList> {
    return this.call(({ state, orgId }) => listRuns(state, orgId));
  }

  /** The org's load jobs, whoever made them. */
  public async jobs(): Promise<OrgJobs> {
    return this.call(async (host) =>
      (await import('../analysis/orgJobs.js')).orgJobs(host.state, (await host.connect()).client),
    );
  }

  /** Every input row with its outcome, as the run stands when the first is read. */
  public async *results(runId?: string): AsyncGenerator<ResultRow> {
    yield* (await import('./results.js')).readResults(new CallHost(this.options), runId);
  }

  public async writeResults(request: ResultsRequest): Promise<WrittenResults> {
    return this.call(async (host) => (await import('./results.js')).writeResults(host, request));
  }

  /** Rejects now for what would keep `writeResults` from writing to a folder after a long load. */
  public async checkResultFolder(check: FolderCheck): Promise<void> {
    return this.call(async ({ state }) => (await import('./resultFolder.js')).checkResultFolder(state, check));
  }

  /** Writes the files that `fill` opens, all or none. One that somebody has edited is replaced only with consent. */
  public async writeFiles(fill: (open: OpenOutput) => void, force?: boolean): Promise<void> {
    const { writeOutputs } = await import('../store/outputSet.js');
    return this.call(async (host) => writeOutputs(host.state, fill, host.confirmReplacing(force)));
  }

  /** Streams a query to a file. */
  public async export(request: ExportRequest): Promise<ExportResult> {
    const { exportQuery, withDefaults } = await import('../export/exportQuery.js');
    return this.call(async (host) =>
      exportQuery((await host.connect()).client, { ...withDefaults(request), signal: host.signal }, host.state),
    );
  }

  /** Writes related records to a folder, masked, as CSV files and the plan that loads them. */
  public async exportDataset(request: DatasetRequest): Promise<DatasetResult> {
    return this.call(async (host) => (await import('./dataset.js')).writeDataset(host, request));
  }

  /** Deletes finished runs from the state folder. */
  public async clean(request: CleanRequest = {}): Promise<CleanResult> {
    return this.call(async (host) => (await import('./runs.js')).clean(host, request));
  }

  private async call<T>(work: (host: CallHost) => T | Promise<T>): Promise<T> {
    return new CallHost(this.options).call(work);
  }
}

export const createLoader = (options: LoaderOptions = {}): Loader => new Loader(options);
