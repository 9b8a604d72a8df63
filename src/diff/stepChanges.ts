import { rowBehindStandIn } from '../analysis/standIns.js';
import { CLEAR } from '../mapping/columns/binding.js';
import { type Uncompared, whyUncompared } from '../mapping/comparing/uncompared.js';
import { CREATED, reportedOutcomeOf, RowState, stateOf, UNCHANGED } from '../model/outcome.js';
import { isDelete } from '../model/plan.js';
import { Differences } from '../results/differences.js';
import type { StartListing } from '../results/listing.js';
import { assignedFields } from '../rows/current/oldValues.js';
import type { RoundRecords } from '../rows/current/roundRecords.js';
import type { Line, RoundScope, RoundStage } from '../rows/rounds/roundStage.js';
import type { StepRows } from '../rows/stepRows.js';
import type { StepDiff } from './diff.js';

/** Adds up what a step's lines would change. */
export class StepChanges {
  private readonly differences: Differences;
  private readonly kept = new Map<string, number>();
  private readonly uncompared = new Map<string, Uncompared['reason']>();
  private readonly changesNothing: Uint8Array;

  public constructor(
    public readonly rows: StepRows,
    list?: StartListing,
  ) {
    this.differences = new Differences(rows.step.name, rows.columns, list);
    this.changesNothing = new Uint8Array(rows.count);
  }

  public stage(scope: RoundScope, records: RoundRecords | undefined): RoundStage {
    const { pass } = scope;
    const take = (line: Line): boolean => {
      if (isDelete(pass.operation)) {
        if (line.record) this.differences.inRecord('deleted', line.fileLine, realId(line.record[0]));
      } else if (!records || !line.record) {
        if (!pass.isLinking)
          this.differences.inRecord('created', line.fileLine, '', this.rows.sourceKey?.of(line.cells));
      } else if (!(this.rows.outcomes.byRow[line.row] & CREATED)) {
        const isSame = this.compare(line, scope, records);
        if (!pass.isLinking || !isSame)
          for (const row of line.carried ?? [line.row]) this.changesNothing[row] = +isSame;
      }
      return true;
    };
    return { take };
  }

  public finish(): Pick<StepDiff, 'needlessUpdates' | 'fields' | 'uncompared'> {
    const { outcomes, file, columns } = this.rows;
    let needlessUpdates = 0;
    outcomes.byRow.forEach((outcome, row) => {
      if (stateOf(outcome) === RowState.failed)
        this.differences.inRecord('failed', file.at(row).line, '', outcomes.errorOf(row));
      else if (reportedOutcomeOf(outcome) === 'succeeded' && !(outcome & UNCHANGED))
        needlessUpdates += this.changesNothing[row];
    });
    return {
      needlessUpdates,
      fields: [...new Set(columns.map(({ field }) => field.name))]
        .map((field) => ({ ...this.differences.of(field), kept: this.kept.get(field) ?? 0 }))
        .filter(({ set, changed, cleared, kept }) => set + changed + cleared + kept > 0),
      uncompared: [...this.uncompared].map(([field, reason]) => ({ field, reason })),
    };
  }

  /** True when the line changes no field. */
  private compare(line: Line, { slots, pass }: RoundScope, records: RoundRecords): boolean {
    let isSame = assignedFields(pass).length === 0;
    for (let place = 0; place < slots.length; place++) {
      const { field, columns } = slots[place];
      if (field.type === 'id') continue;
      const [value, stored] = [line.values[place], records.storedOf(line, place)];
      if (value === '') {
        const isBlank = !pass.isLinking && columns.every((column) => column.valueOf(line.cells, line.row) === '');
        if (isBlank && stored && !(field.type === 'boolean' && stored === 'false'))
          this.kept.set(field.name, (this.kept.get(field.name) ?? 0) + 1);
      } else if (!records.isSame(line, place)) {
        isSame = false;
        const reason = whyUncompared(field) ?? (stored === undefined ? 'unreadable' : undefined);
        if (reason) this.uncompared.set(field.name, reason);
        if (stored === undefined) continue;
        // A parent that the plan has yet to create is shown as the row names it.
        const isToCome = field.type === 'reference' && realId(value) === '';
        const file =
          value === CLEAR ? '' : isToCome ? columns.map((column) => column.read(line.cells)).join('') : value;
        const id = realId((line.record as string[])[0]);
        this.differences.inField(field.name, { line: line.fileLine, id, org: stored, file });
      }
    }
    return isSame;
  }
}

const realId = (id: string): string => (rowBehindStandIn(id) ? '' : id);
