import { isDelete } from '../../model/plan.js';
import { linkingError } from '../../rows/rounds/round.js';
import type { StepRows } from '../../rows/stepRows.js';
import { type BatchStatus, type LineResult, UNKNOWN } from '../../transport/bulkApi.js';
import type { Attempt } from '../../store/journal.js';
import { CREATED, RowState, stateOf, OutcomeList, UNLINKED } from '../../model/outcome.js';
import type { RunContext } from '../context.js';
import { messages } from '../messages.js';
import { sentBatch } from '../sending/fence.js';
import { isAlreadyDeleted, isRejection, kindOf } from './rowErrors.js';

/** Says of a line that was not saved whether it will be sent again. Its rows then stay as they are. */
export type WillResend = (line: number, result: Exclude<LineResult, { state: 'saved' }>) => boolean;

/** The result of each line of a batch that has ended. */
export async function fetchResults(
  context: RunContext,
  rows: StepRows,
  attempt: Attempt,
  status: BatchStatus,
): Promise<LineResult[]> {
  const { jobId, batchId, manifest } = attempt;
  if (status.state === 'gone') return manifest.rows.map(() => UNKNOWN);
  if (status.state === 'failed' && status.rowsProcessed === 0 && isRejection(status.message)) {
    return manifest.rows.map(() => ({ state: 'failed', error: status.message }));
  }
  const keyColumn = manifest.isLinking ? 'Id' : rows.identity?.field.name;
  return context.apis[attempt.api].results(
    { jobId, batchId: batchId as string, ...sentBatch(context, attempt) },
    status,
    keyColumn,
  );
}

/** Stores the outcomes of a batch's rows and the end of its attempt, in one transaction. */
export function settle(
  { store }: RunContext,
  rows: StepRows,
  attempt: Attempt,
  status: BatchStatus,
  results: LineResult[],
  willResend: WillResend,
): void {
  const { manifest } = attempt;
  const outcomes = rows.outcomes.byRow;
  const unlinked = new Set(manifest.unlinked);
  const list = new OutcomeList();
  const unknownNote = messages.getMessage(status.state === 'gone' ? 'row.purged' : 'row.unaccounted', [attempt.jobId]);
  let [failed, lockFailures] = [0, 0];

  results.forEach((given, line) => {
    const first = manifest.rows[line];
    const carried = manifest.merged[first] ?? [first];
    const result = asUserSeesIt(given, rows, carried[0]);
    if (result.state === 'saved') {
      const fate = unlinked.has(first) ? RowState.pending | UNLINKED : RowState.saved;
      for (const row of carried)
        list.add(row, fate | (result.created && row === carried[0] ? CREATED : outcomes[row] & CREATED), result.id);
      return;
    }
    if (result.state === 'failed') failed++;
    if (result.state === 'failed' && kindOf(result.error) === 'lock') lockFailures++;
    if (willResend(line, result) && result.state !== 'unknown') return;

    for (const row of carried) {
      const flags = outcomes[row] & (CREATED | UNLINKED);
      // A failure now does not show that an earlier, unaccounted attempt failed too.
      if (result.state === 'unknown' || stateOf(outcomes[row]) === RowState.unknown)
        list.add(row, RowState.unknown | flags, '', unknownNote);
      else {
        const error =
          result.state === 'failed' ? result.error : messages.getMessage('row.batchFailed', [status.message]);
        list.add(row, RowState.failed | flags, '', manifest.isLinking ? linkingError(error) : error);
      }
    }
  });

  const figures = {
    endedAt: Date.now(),
    failed,
    lockFailures,
    processingMs: status.processingMs,
    apexMs: status.apexMs,
  };
  rows.outcomes.commit(list, () => store.journal.end(attempt, figures));
}

/** A record that was already gone counts as deleted. */
function asUserSeesIt(result: LineResult, rows: StepRows, row: number): LineResult {
  if (result.state !== 'failed' || !isDelete(rows.step.operation) || !isAlreadyDeleted(result.error)) return result;
  return { state: 'saved', id: rows.identity?.valueOf(rows.file.at(row).cells, row) as string, created: false };
}
