import { isDelete } from '../../plan/schema.js';
import { linkingError } from '../../prepare/rounds/round.js';
import type { StepRows } from '../../prepare/stepRows.js';
import { type BatchStatus, type LineResult, UNKNOWN } from '../../salesforce/bulk/bulkApi.js';
import type { Attempt } from '../../store/journal.js';
import { CREATED, Fate, fateOf, OutcomeList, UNLINKED } from '../../store/outcome.js';
import type { RunContext } from '../context.js';
import { messages } from '../messages.js';
import { sentBatch } from '../sending/fence.js';
import { isAlreadyDeleted, isRejection, kindOf } from './rowErrors.js';

/** Says of a line that was not saved whether it will be sent again. Its rows then stay as they are. */
export type WillResend = (line: number, result: Exclude<LineResult, { fate: 'saved' }>) => boolean;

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
    return manifest.rows.map(() => ({ fate: 'failed', error: status.message }));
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
  const { outcomes } = rows.ledger;
  const unlinked = new Set(manifest.unlinked);
  const list = new OutcomeList();
  const unknownNote = messages.getMessage(status.state === 'gone' ? 'row.purged' : 'row.unaccounted', [attempt.jobId]);
  let [failed, lockFailures] = [0, 0];

  results.forEach((given, line) => {
    const first = manifest.rows[line];
    const carried = manifest.merged[first] ?? [first];
    const result = asUserSeesIt(given, rows, carried[0]);
    if (result.fate === 'saved') {
      const fate = unlinked.has(first) ? Fate.pending | UNLINKED : Fate.saved;
      for (const row of carried)
        list.add(row, fate | (result.created && row === carried[0] ? CREATED : outcomes[row] & CREATED), result.id);
      return;
    }
    if (result.fate === 'failed') failed++;
    if (result.fate === 'failed' && kindOf(result.error) === 'lock') lockFailures++;
    if (willResend(line, result) && result.fate !== 'unknown') return;

    for (const row of carried) {
      const flags = outcomes[row] & (CREATED | UNLINKED);
      // A failure now does not show that an earlier, unaccounted attempt failed too.
      if (result.fate === 'unknown' || fateOf(outcomes[row]) === Fate.unknown)
        list.add(row, Fate.unknown | flags, '', unknownNote);
      else {
        const error =
          result.fate === 'failed' ? result.error : messages.getMessage('row.batchFailed', [status.message]);
        list.add(row, Fate.failed | flags, '', manifest.isLinking ? linkingError(error) : error);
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
  rows.ledger.commit(list, () => store.journal.end(attempt, figures));
}

/** A record that was already gone counts as deleted. */
function asUserSeesIt(result: LineResult, rows: StepRows, row: number): LineResult {
  if (result.fate !== 'failed' || !isDelete(rows.step.operation) || !isAlreadyDeleted(result.error)) return result;
  return { fate: 'saved', id: rows.identity?.valueOf(rows.file.at(row).cells, row) as string, created: false };
}
