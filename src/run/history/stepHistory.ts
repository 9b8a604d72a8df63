import { isValue } from '../../mapping/matchKey.js';
import { unlessRefused } from '../../model/errors.js';
import { longId } from '../../model/ids.js';
import { UNLINKED } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import { isLookedUp } from '../../rows/current/sentParents.js';
import { onceAccepted } from '../../rows/current/suspects.js';
import { findParents } from '../../rows/references/findParents.js';
import type { Resolver } from '../../rows/references/resolver.js';
import { mainPass, type Pass } from '../../rows/rounds/pass.js';
import { scopeOf } from '../../rows/rounds/roundStage.js';
import type { Slot } from '../../rows/rounds/slots.js';
import type { Column, StepRows } from '../../rows/stepRows.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { Field } from '../../salesforce/describe.js';
import type { RunStore } from '../../store/runStore.js';
import { ParentIds } from './parentIds.js';
import { StepWrites } from './writes.js';

/** What one step sent. It is worked out again from the rows, but for the parents that a query found. */
export class StepHistory {
  private constructor(
    public readonly rows: StepRows,
    public readonly writes: StepWrites,
    private readonly waiting: Pass['waiting'],
    private readonly slots: Slot[],
    private readonly parentIds: ParentIds,
    private readonly resolvers: Map<Column, Resolver> | undefined,
  ) {}

  public static async of(store: RunStore, org: ConnectedOrg, rows: StepRows): Promise<StepHistory> {
    const writes = await StepWrites.of(store, rows.index);
    const pass = mainPass(rows);
    // A typed array's own filter would first gather the rows on the heap.
    const written = new Uint32Array(rows.count);
    let count = 0;
    for (let row = 0; row < rows.count; row++) if (writes.counts(row)) written[count++] = row;
    const selection = { firstRows: written.subarray(0, count), repeats: new Map(), isCut: () => false };
    const scope = scopeOf({ ...pass, match: undefined, waiting: new Map() }, selection, org, () => true);
    const slots = isDelete(pass.operation) ? [] : scope.slots.filter(({ field }) => field.type !== 'id');
    const parentIds = await ParentIds.of(store, rows.index);
    // Left to be found now are parents that the org resolved by external Id, and those of a run from 0.1.0.
    const isDue = (row: number): boolean =>
      scope.isDue(row) && slots.some((slot) => isLookedUp(slot) && !parentIds.has(slot.field.name, row));
    return new StepHistory(
      rows,
      writes,
      pass.waiting,
      slots,
      parentIds,
      await unlessRefused(findParents({ ...scope, isDue })),
    );
  }

  /** Empty for an unknown row whose record was not read. */
  public idOf(row: number): string {
    const { outcomes, identity, file } = this.rows;
    const known = outcomes.idOf(row) || this.writes.readingsOf(row).at(-1)?.id;
    if (known || identity?.field.type !== 'id') return known ?? '';
    const named = identity.valueOf(file.at(row).cells, row);
    return isValue(named) ? longId(named) : '';
  }

  /** Visits each field that a row gave a value. That is undefined where it cannot be told any more. */
  public eachSent(row: number, cells: string[], visit: (field: Field, sent: string | undefined) => void): void {
    const lacksLinks = (this.rows.outcomes.byRow[row] & UNLINKED) > 0 && !this.writes.isUncertain(row);
    for (const { field, columns } of this.slots) {
      let sent: string | undefined = '';
      for (const column of columns) {
        let cell = column.valueOf(cells, row);
        if (typeof cell !== 'string') cell = onceAccepted(cell, column, cells);
        if (cell === '' || (lacksLinks && isValue(cell) && this.waiting.has(column))) continue;
        const value = isValue(cell) ? this.resolve(column, cell, cells, row) : cell;
        if (sent === '' || isValue(cell)) sent = typeof value === 'string' ? value : undefined;
      }
      if (sent !== '') visit(field, sent);
    }
  }

  private resolve(column: Column, cell: string, cells: string[], row: number): ReturnType<Resolver> | undefined {
    if (column.field.type === 'base64') return undefined;
    if (!column.lookup && column.parents.length === 0) return cell;
    return this.parentIds.get(column.field.name, row) ?? this.resolvers?.get(column)?.(cell, cells, row);
  }
}
