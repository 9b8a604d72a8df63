import { CREATED, UNCHANGED } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../../salesforce/describe.js';
import { oldValueIn, wasSent } from '../../store/oldValueFile.js';
import { StoredRow } from '../../store/rowFile.js';
import type { StepHistory } from './stepHistory.js';
import type { Reading } from './writes.js';

export type FieldHistory = {
  field: Field;
  /** The last value, as the Bulk API takes it, with a lookup as an Id. Undefined where it cannot be told any more. */
  sent?: string;
  /** From before the run's first write to the field, where '' is null. Undefined if it was not kept, or is unreadable. */
  old?: string;
  /** False where only rows that were held back as unchanged name it. */
  isWritten: boolean;
};

/** A row that names the record. */
export class Mention extends StoredRow {
  public constructor(
    public readonly step: StepHistory,
    { row, cells, line }: StoredRow,
  ) {
    super(row, cells, line);
  }
}

/** What a run did to one record, or may have done. Its step, row and line are those of the last row that names it. */
export class RecordHistory {
  public readonly object: ObjectDescribe;
  public readonly step: number;
  public readonly row: number;
  public readonly line: number;
  /** All in all: a record that was created and then deleted is deleted. */
  public readonly effect: 'created' | 'updated' | 'deleted' | 'unchanged' = 'unchanged';
  public readonly wasCreated: boolean = false;
  /** The step that created it. */
  public readonly createdIn?: number;
  public readonly isHardDeleted: boolean = false;
  /** One of its rows is unknown, or in a batch that has not come back. */
  public readonly isUncertain: boolean = false;
  /** When the run read it before deleting it, or else before its first write. Undefined if it was not read. */
  public readonly wasLive?: boolean;

  private readonly readings: Reading[][];
  private knownFields?: FieldHistory[];

  /** `id` is empty for an unknown row whose record is not known. The mentions are in the order of the plan. */
  public constructor(
    public readonly id: string,
    public readonly mentions: Mention[],
  ) {
    const last = mentions[mentions.length - 1];
    [this.object, this.step, this.row, this.line] = [last.step.rows.object, last.step.rows.index, last.row, last.line];
    this.readings = mentions.map(({ step, row }) => step.writes.readingsOf(row));
    for (const [place, mention] of mentions.entries()) {
      const { rows, writes } = mention.step;
      const readings = this.readings[place];
      const isLive = readings.length > 0 ? readings[0].id !== '' : undefined;
      this.isUncertain ||= writes.isUncertain(mention.row);
      if (isDelete(rows.step.operation)) {
        if (this.effect !== 'deleted' || isLive) this.wasLive = isLive;
        this.effect = 'deleted';
        this.isHardDeleted ||= rows.step.operation === 'hardDelete';
      } else if (rows.outcomes.byRow[mention.row] & UNCHANGED && !writes.wasInDoubt(mention.row)) continue;
      else if (!this.wasCreated && mayHaveCreated(mention)) {
        [this.wasCreated, this.createdIn, this.wasLive] = [true, rows.index, isLive];
        if (this.effect !== 'deleted') this.effect = 'created';
      } else if (this.effect === 'unchanged') [this.effect, this.wasLive] = ['updated', isLive];
    }
  }

  public get fields(): FieldHistory[] {
    return (this.knownFields ??= this.gatherFields());
  }

  /** The last row wins, as in a load, but the old value is the one that was read first: a retry sends earlier rows later. */
  private gatherFields(): FieldHistory[] {
    const fields = new Map<string, FieldHistory>();
    const readAt = new Map<string, number>();
    const noteWrite = (history: FieldHistory, commit: number, old: string | undefined): void => {
      history.isWritten = true;
      if (commit >= (readAt.get(history.field.name) ?? Infinity)) return;
      readAt.set(history.field.name, commit);
      history.old = this.wasCreated ? undefined : old;
    };
    const historyOf = (field: Field): FieldHistory => {
      let history = fields.get(field.name);
      if (!history) fields.set(field.name, (history = { field, sent: undefined, old: undefined, isWritten: false }));
      return history;
    };

    this.mentions.forEach(({ step, row, cells }, place) => {
      const readings = this.readings[place].filter(({ id }) => id === this.id);
      const isUnchanged = (step.rows.outcomes.byRow[row] & UNCHANGED) > 0;
      const blindCommit = step.writes.blindCommitOf(row) || (readings.length === 0 && !isUnchanged ? Infinity : 0);
      step.eachSent(row, cells, (field, sent) => {
        const history = historyOf(field);
        history.sent = sent;
        if (blindCommit) noteWrite(history, blindCommit - 0.5, undefined);
      });
      for (const { afterCommit, fields: names, cells: olds } of readings) {
        olds.forEach((cell, slot) => {
          const field = wasSent(cell) && (fields.get(names[slot])?.field ?? fieldNamed(this.object, names[slot]));
          if (field) noteWrite(historyOf(field), afterCommit, oldValueIn(cell));
        });
      }
    });
    return [...fields.values()];
  }
}

const mayHaveCreated = ({ step: { rows, writes }, row }: Mention): boolean =>
  rows.step.operation === 'insert' || (rows.outcomes.byRow[row] & CREATED) > 0 || writes.mayHaveCreatedUnseen(row);
