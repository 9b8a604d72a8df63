import type { Step } from '../model/plan.js';
import { undoOf, withRun } from '../run/findRun.js';
import { messages as runMessages } from '../run/messages.js';
import { reportOf, type RunReport } from '../run/report.js';
import { resumeRun, retryRun, startRun } from '../run/runs.js';
import { newRunRecord } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import type { StateFolder } from '../store/stateFolder.js';
import { messages } from '../undo/messages.js';
import type { CallHost } from './host.js';

export type UndoOptions = {
  /** Default: the newest run that is not an undo. */
  runId?: string;
  /** Takes back others' later work on the run's records too. */
  force?: boolean;
  /** Agrees beforehand to what the undo would show. */
  noPrompt?: boolean;
  /** The undo stops after this long, and can be resumed. */
  waitMs?: number;
  /** They replace the tuning that the undo takes over from the run. */
  settings?: Pick<Partial<Step>, 'api' | 'serial' | 'batchSize' | 'maxParallel' | 'maxBatches' | 'lockOn'>;
};

/** A run has one undo. Asked again, that one goes on with whatever it has left. */
export async function undoRun(host: CallHost, options: UndoOptions): Promise<RunReport> {
  const { state } = host;
  const { runId = newestLoad(state), force = false, ...driving } = options;
  const { org, undoId } = await withRun(state, runId, async (run) => {
    if (run.record.undo)
      throw messages.createError('error.isAnUndo', [runId, run.record.undo.runId], [run.record.undo.runId]);
    return { org: await host.orgOf(run), undoId: undoOf(run) ?? unplannedUndoOf(run) };
  });
  if (!undoId) {
    const undo = { runId, isForced: force, settings: options.settings };
    return startRun(
      host,
      { ...newRunRecord({ steps: [] }, org.client.session), undo, isIdempotent: true },
      org,
      driving,
    );
  }

  const before = state.lookAt(undoId, (undo) => ({ report: reportOf(undo), isFinished: undo.isFinished }));
  if (!before) throw messages.createError('error.alreadyUndone', [runId, undoId]);
  let { report } = before;
  if (report.state === 'succeeded') {
    host.onEvent?.({ type: 'warning', message: messages.getMessage('error.alreadyUndone', [runId, undoId]) });
    return report;
  }
  host.given.isForcing = force;
  if (!before.isFinished) report = await resumeRun(host, { ...driving, runId: undoId, force });
  if (!before.isFinished && !(force && /partial|failed/.test(report.state))) return report;
  // It judges the records again, and so finds the work of any later run.
  return retryRun(host, { ...driving, runId: undoId, force: true });
}

/** A damaged run counts, so that the one before it is never taken in its place. */
function newestLoad(state: StateFolder): string {
  const isLoad = (id: string): boolean =>
    state.lookAt(
      id,
      ({ record }) => !record.undo,
      () => true,
    ) === true;
  const runId = state.index.runIds().find(isLoad);
  if (!runId) throw runMessages.createError('error.noRuns');
  return runId;
}

/** One that is still reading, or was stopped while it did. */
const unplannedUndoOf = ({ id, state }: RunStore): string | undefined =>
  state.index.runIds().find((each) => state.lookAt(each, (undo) => undo.record.undo?.runId === id && !undo.isFinished));
