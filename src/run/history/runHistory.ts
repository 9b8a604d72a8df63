import { shortId } from '../../model/ids.js';
import { listOf } from '../../model/listOf.js';
import { KeyIndex } from '../../rows/keyIndex.js';
import type { StepRows } from '../../rows/stepRows.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { RunStore } from '../../store/runStore.js';
import { openSteps } from '../openSteps.js';
import type { PlanProvider } from '../planProvider.js';
import { Mention, RecordHistory } from './recordHistory.js';
import { StepHistory } from './stepHistory.js';

export type { RecordHistory } from './recordHistory.js';

/** What a run did, record by record. Rows are numbered through all the steps here, in the order of the plan. */
export class RunHistory {
  /** In the order of the plan. */
  public readonly steps: StepRows[];

  private readonly firstRows: number[] = [];
  /** For each row, 1 + the one before it that names the same record. Absent while none does. */
  private readonly earlier?: Uint32Array;
  /** Marks the last row of each record. */
  private readonly isLast: Uint8Array;

  private constructor(private readonly histories: StepHistory[]) {
    this.steps = histories.map(({ rows }) => rows);
    let total = 0;
    for (const { count } of this.steps) {
      this.firstRows.push(total);
      total += count;
    }
    this.isLast = new Uint8Array(total);
    const keyOf = (number: number): string => {
      const [step, row] = this.placeOf(number);
      return shortId(step.idOf(row));
    };
    // Each row of an insert makes a record of its own.
    const byId = this.steps.every(({ step }) => step.operation === 'insert') ? undefined : new KeyIndex(total, keyOf);
    histories.forEach((step, index) => {
      for (let row = 0, number = this.firstRows[index]; row < step.rows.count; row++, number++) {
        if (!step.writes.counts(row)) continue;
        this.isLast[number] = 1;
        const id = byId && step.idOf(row);
        if (id) byId.add(shortId(id), number);
        const earlier = byId?.earlier?.[number];
        if (earlier) this.isLast[earlier - 1] = 0;
      }
    });
    this.earlier = byId?.earlier;
  }

  /** A run that never got to hold all its rows has sent nothing, and has no steps here. */
  public static async of(store: RunStore, org: ConnectedOrg, provider?: PlanProvider): Promise<RunHistory> {
    const steps = store.record.steps.every(({ rows }) => rows) ? await openSteps(store, org.schema, provider) : [];
    const histories = [];
    for (const rows of steps.toSorted((one, other) => one.index - other.index))
      histories.push(await StepHistory.of(store, org, rows));
    return new RunHistory(histories);
  }

  /** Each record once, under the last row that names it: of one step, or of all. */
  public *records(only?: number): Generator<RecordHistory> {
    for (const [step, first] of this.chosen(only)) {
      for (const stored of step.rows.file.each((each) => this.isLast[first + each] === 1)) {
        const { row } = stored;
        const mentions = listOf(new Mention(step, stored));
        for (let number = first + row, link; (link = this.earlier?.[number]); number = link - 1) {
          const [earlier, earlierRow] = this.placeOf(link - 1);
          mentions.push(new Mention(earlier, earlier.rows.file.at(earlierRow)));
        }
        yield new RecordHistory(step.idOf(row), mentions.reverse());
      }
    }
  }

  /** The Ids of the same records, without reading their rows. */
  public *ids(only?: number): Generator<string> {
    for (const [step, first] of this.chosen(only)) {
      for (let row = 0; row < step.rows.count; row++) {
        const id = this.isLast[first + row] ? step.idOf(row) : '';
        if (id !== '') yield id;
      }
    }
  }

  private chosen(only?: number): Array<[step: StepHistory, firstRow: number]> {
    return this.histories.flatMap((step, index) => ((only ?? index) === index ? [[step, this.firstRows[index]]] : []));
  }

  private placeOf(number: number): [step: StepHistory, row: number] {
    const index = this.firstRows.findLastIndex((first) => first <= number);
    return [this.histories[index], number - this.firstRows[index]];
  }
}
