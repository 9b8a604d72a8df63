import { hasRecord, RowState, UNCHANGED } from '../model/outcome.js';
import type { Step } from '../model/plan.js';
import { BadRecord } from '../rows/rounds/fillValues.js';
import type { StepRows } from '../rows/stepRows.js';
import { OutcomeWriter } from '../store/outcomeWriter.js';
import type { RunStore } from '../store/runStore.js';
import { conflict, impossible } from './judge.js';
import type { RecordStore, Verdict } from './recordStore.js';
import { kindOf } from './steps.js';

/** What a verdict means for one row. With both an `error` and `isSent`, only some of its fields are restored. */
type RowPlan = { isSent: boolean; error?: string; withheld: string[] };

const PLAIN: RowPlan = { isSent: true, withheld: [] };

function planOf(step: Step, header: string[], cells: string[], verdict?: Verdict): RowPlan {
  if (verdict?.fault) return { isSent: false, error: verdict.fault, withheld: [] };
  if (step.operation !== 'update') return verdict?.isIdle ? { isSent: false, withheld: [] } : PLAIN;
  if (!verdict && cells.some((cell, place) => place > 0 && cell !== '')) return PLAIN;
  const filled = header.filter((_, place) => place > 0 && cells[place] !== '');
  const kept = filled.filter((field) => verdict?.kept.includes(field));
  const withheld = filled.filter((field) => kept.includes(field) || verdict?.settled.includes(field));
  const doubted = filled.filter((field) => verdict?.doubted?.includes(field));
  const error =
    kept.length > 0
      ? conflict('fieldsKept', [kept.join(', ')])
      : doubted.length > 0
        ? impossible('unknownTarget', [doubted.join(', ')])
        : undefined;
  return { isSent: withheld.length < filled.length, error, withheld };
}

/** Several columns ask about one row in turn, so the last answer is kept. */
function plannerFor(records: RecordStore, step: Step, header: string[]): (cells: string[]) => RowPlan {
  const hasVerdicts = records.get('SELECT 1 FROM verdict') !== undefined;
  // Not an object for each row, which V8 may take for long-lived.
  let [lastId, lastPlan] = ['', PLAIN];
  return (cells) => {
    const [id] = cells;
    if (id !== lastId) lastPlan = planOf(step, header, cells, hasVerdicts ? records.verdictOf(id) : undefined);
    lastId = id;
    return lastPlan;
  };
}

/** Counts as unchanged the rows whose records are as they were already. */
export function settleIdleRows(records: RecordStore, store: RunStore): void {
  const hasIdleRecords = records.get('SELECT 1 FROM verdict WHERE isIdle') !== undefined;
  store.record.steps.forEach(({ rows }, index) => {
    const step = store.record.plan.steps[index];
    if (!rows || (!hasIdleRecords && step.operation !== 'update')) return;
    const outcomes = store.outcomes(index);
    const planFor = plannerFor(records, step, rows.header);
    const writer = new OutcomeWriter(outcomes);
    for (const { cells, row } of store.rowFile(rows).each(() => true)) {
      const { isSent, error } = hasRecord(outcomes.byRow[row]) ? PLAIN : planFor(cells);
      if (!isSent && !error) writer.settle(row, RowState.saved | UNCHANGED, cells[0]);
    }
    writer.commit();
  });
}

/** Makes the steps run in their order, send old values just as the org gave them, and heed the verdicts. */
export function adaptSteps(records: RecordStore, steps: StepRows[]): void {
  steps.sort((one, other) => one.index - other.index);
  const restores = new Map(
    steps.filter(({ step }) => kindOf(step) === 'restore').map((rows) => [rows.object.name, rows]),
  );
  const hasMoves = records.get(`SELECT 1 FROM link CROSS JOIN record child ON child.id = link.child
    CROSS JOIN record parent ON parent.id = link.parent WHERE child.restoreRow NOT NULL AND parent.effect = 'created'`);
  for (const rows of steps) {
    const { step, header, identity } = rows;
    const [isRestore, isUnlink] = [kindOf(step) === 'restore', kindOf(step) === 'unlink'];
    rows.waitsFor = steps.slice(0, rows.index).filter((earlier) => !isRestore || kindOf(earlier.step) !== 'restore');
    rows.distinct = ['Id'];
    const planFor = plannerFor(records, step, header);
    const holderOf = step.operation === 'delete' && hasMoves ? holders(records, restores) : undefined;
    for (const column of rows.columns) {
      const place = header.indexOf(column.field.name);
      // An undelete may fill what has been unlinked, so `verify` is not to expect it empty.
      column.valueOf = (cells, row) =>
        (isUnlink && hasRecord(rows.outcomes.byRow[row])) || planFor(cells).withheld.includes(header[place])
          ? ''
          : cells[place];
    }
    if (!identity) continue;
    identity.valueOf = (cells, row) => {
      const { isSent, error } = planFor(cells);
      const holder = isSent && row >= 0 ? holderOf?.(cells[0]) : undefined;
      const fault = holder ? conflict('notMovedBack', [holder]) : isSent ? undefined : error;
      return fault ? new BadRecord(fault.slice(0, fault.indexOf(':')), fault.slice(fault.indexOf(':') + 1)) : cells[0];
    };
    if (step.operation === 'update' && records.get("SELECT 1 FROM verdict WHERE kept != '' OR doubted != ''"))
      rows.shortfallOf = (row) => planFor(rows.file.at(row).cells).error;
  }
}

/** Finds a record that the run moved under a created one, and that the org has refused to move back. */
function holders(records: RecordStore, restores: Map<string, StepRows>): (id: string) => string | undefined {
  const select = `SELECT record.id, object, restoreRow FROM link CROSS JOIN record ON record.id = child
    WHERE parent = ? AND isCurrent AND restoreRow NOT NULL
    AND EXISTS (SELECT 1 FROM json_each(changes) WHERE value ->> 'field' = link.field AND value ->> 'late' IS NULL)`;
  return (id) =>
    records.all<{ id: string; object: string; restoreRow: number }>(select, id).find(({ object, restoreRow }) => {
      const { outcomes } = restores.get(object) as StepRows;
      const isPartlySaved = outcomes.idOf(restoreRow) !== '' && outcomes.errorOf(restoreRow).startsWith('UNDO_');
      return !hasRecord(outcomes.byRow[restoreRow]) && !isPartlySaved;
    })?.id;
}
