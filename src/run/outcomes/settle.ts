import { CREATED, KEPT_ON_FAILURE, OutcomeList, RowState, stateOf, UNLINKED } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import { linkingError } from '../../rows/rounds/roundOutcomes.js';
import type { StepRows } from '../../rows/stepRows.js';
import { type Attempt, rowsOfLine } from '../../store/journal.js';
import type { BatchResults, EndedBatch, LineResult, LineResults } from '../../transport/transport.js';
import type { RunContext } from '../context.js';
import { messages } from '../messages.js';
import type { RetryCause } from './retryPolicy.js';
import { isAlreadyDeleted, kindOf } from './rowErrors.js';

/** A line that was not saved. `error` is missing when its outcome is unknown. */
export type Setback = { rows: number[]; firstRow: number; cause: RetryCause | 'storage' | 'final'; error?: string };

export const readResults = async (rows: StepRows, { manifest }: Attempt, ended: EndedBatch): Promise<BatchResults> =>
  ended.results(manifest.isLinking ? 'Id' : rows.identity?.field.name);

/**
 * Stores the outcomes of a batch's rows and the end of its attempt, in one transaction: for a batch just sent, one found
 * after a crash, and one that was held until the org would say more. `willResend` hears of each line that was not saved.
 */
export function settle(
  { store, stop }: RunContext,
  rows: StepRows,
  { attempt, ended, results }: { attempt: Attempt; ended: EndedBatch; results: BatchResults },
  willResend: (setback: Setback) => boolean,
): void {
  const { manifest, hold } = attempt;
  const outcomes = rows.outcomes.byRow;
  const [unlinked, wereHeld] = [new Set(manifest.unlinked), new Set(hold?.lines)];
  const isRepeatable = manifest.isLinking || !mayMakeRecordTwice(rows);
  const isHeld = results.isProvisional && hasLine(results, 'unknown');
  const causeOf = (result: LineResult): Setback['cause'] => {
    if (result.state === 'failed') return result.mayBeAnothers ? 'smaller' : kindOf(result.error);
    if (result.state === 'unsent') return ended.hasStalled && !stop.reason ? 'stalled' : 'unreached';
    return isRepeatable && results.mayRepeat ? 'unaccounted' : 'final';
  };
  const isUnknown = (row: number): boolean => stateOf(outcomes[row]) === RowState.unknown;
  const list = new OutcomeList();
  const heldLines: number[] = [];
  let [failed, lockFailures] = [0, 0];

  const lines = hold ? inStoredPlaces(results.lines, attempt, rows) : results.lines;
  manifest.rows.forEach((firstRow, line) => {
    const carried = rowsOfLine(manifest, firstRow);
    let result = asUserSeesIt(lines.at(line) as LineResult, rows, carried[0]);
    if (result.state === 'failed') failed++;
    if (result.state === 'failed' && kindOf(result.error) === 'lock') lockFailures++;
    if (hold && !carried.some(isUnknown)) return;
    if (result.state === 'saved') {
      const state = unlinked.has(firstRow) ? RowState.pending | UNLINKED : RowState.saved;
      for (const row of carried) {
        const shortfall = rows.shortfallOf?.(row);
        if (shortfall) list.add(row, RowState.failed, result.id, shortfall);
        else
          list.add(row, state | (result.created && row === carried[0] ? CREATED : outcomes[row] & CREATED), result.id);
      }
      return;
    }

    // Among equal inserts, the whole results may give this failure to another line.
    if (isHeld && !isRepeatable) result = { state: 'unknown' };
    // A failure now does not show that an earlier, unaccounted attempt failed too.
    const hasOtherDoubt = (row: number): boolean => isUnknown(row) && !wereHeld.has(line);
    if (isHeld && result.state === 'unknown' && !carried.some(hasOtherDoubt)) heldLines.push(line);
    const error = errorOf(result, ended);
    const goesAgain = willResend({ rows: carried, firstRow, cause: causeOf(result), error });
    for (const row of carried) {
      const flags = outcomes[row] & (CREATED | UNLINKED);
      if (error === undefined || hasOtherDoubt(row)) list.add(row, RowState.unknown | flags, '', results.unknownError);
      else if (!goesAgain)
        list.add(
          row,
          RowState.failed | (outcomes[row] & KEPT_ON_FAILURE),
          '',
          manifest.isLinking ? linkingError(error) : error,
        );
      else if (isUnknown(row)) list.add(row, RowState.pending | flags);
    }
  });

  const figures = { ...ended, endedAt: Date.now(), failed, lockFailures };
  rows.outcomes.commit(list, () => store.journal.end(attempt, figures, isHeld ? heldLines : undefined));
}

export function hasLine({ lines }: BatchResults, state: LineResult['state']): boolean {
  for (let line = 0; line < lines.length; line++) if (lines.at(line)?.state === state) return true;
  return false;
}

export const mayMakeRecordTwice = ({ step: { operation }, identity }: StepRows): boolean =>
  operation === 'insert' || (operation === 'upsert' && identity?.field.name === 'Id');

function errorOf(result: LineResult, { message }: EndedBatch): string | undefined {
  if (result.state === 'failed') return result.error;
  return result.state === 'unsent' ? messages.getMessage('row.batchFailed', [message]) : undefined;
}

/** Equal lines may get each other's results on a second reading. A row keeps the record that it was given first. */
function inStoredPlaces(given: LineResults, { manifest }: Attempt, { outcomes }: StepRows): LineResult[] {
  const lines = Array.from(manifest.rows, (_, line) => given.at(line) as LineResult);
  const lineOfId = new Map(Array.from(manifest.rows, (row, line) => [outcomes.idOf(row), line]));
  const placeOf = (result: LineResult): number | undefined =>
    result.state === 'saved' ? lineOfId.get(result.id) : undefined;
  for (let line = 0; line < lines.length; line++) {
    for (let place; (place = placeOf(lines[line])) !== undefined && placeOf(lines[place]) !== place;)
      [lines[line], lines[place]] = [lines[place], lines[line]];
  }
  return lines;
}

/** A record that was already gone counts as deleted. */
function asUserSeesIt(result: LineResult, rows: StepRows, row: number): LineResult {
  if (result.state !== 'failed' || !isDelete(rows.step.operation) || !isAlreadyDeleted(result.error)) return result;
  return { state: 'saved', id: rows.identity?.valueOf(rows.file.at(row).cells, row) as string, created: false };
}
