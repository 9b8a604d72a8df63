import { isValue, matchKeyFor } from '../mapping/matchKey.js';
import { shortId } from '../model/ids.js';
import { hasRecord } from '../model/outcome.js';
import { isDelete } from '../model/plan.js';
import { KeyIndex } from '../rows/keyIndex.js';
import type { Column, StepRows } from '../rows/stepRows.js';
import type { Field } from '../salesforce/describe.js';

/** A step's part in a field: the records that it gave a value, and the last that it gave a record. '' is none. */
type Writer = { idsWith(value: string): string[]; lastOf(id: string): string | undefined };

/** Finds parents as the dry run so far has left them. Only indexes are held, since parents may be millions. */
export const afterSteps =
  (steps: StepRows[]): Column['amendMatches'] =>
  async ({ object, by }, inOrg) => {
    const writers: Writer[] = [];
    for (const rows of by.type === 'reference' ? [] : steps) {
      const mayWrite = rows.object.name === object.name && (isDelete(rows.step.operation) || rows.keyOn(by));
      if (mayWrite && rows.outcomes.tally.withRecord > 0) writers.push(await writerOf(rows, by));
    }
    if (writers.length === 0) return inOrg;
    const keyOf = matchKeyFor(by, !by.caseSensitive);
    return (value) =>
      [...new Set([...inOrg(value), ...writers.flatMap((writer) => writer.idsWith(value))])].filter(
        (id) => keyOf(writers.reduce((last, writer) => writer.lastOf(id) ?? last, value)) === keyOf(value),
      );
  };

async function writerOf(rows: StepRows, by: Field): Promise<Writer> {
  const { outcomes, file, identity } = rows;
  const isSaved = (row: number): boolean => hasRecord(outcomes.byRow[row]);
  const idOf = (row: number): string => shortId(outcomes.idOf(row));
  const byId = new KeyIndex(rows.count, idOf);
  const key = isDelete(rows.step.operation) ? undefined : rows.keyOn(by);
  // An insert, or an upsert by this very field, takes its value away from no record.
  if (identity && (!key || identity.field.name !== by.name))
    for (let row = 0; row < rows.count; row++) if (isSaved(row)) byId.add(idOf(row), row);
  if (!key) return { idsWith: () => [], lastOf: (id) => (byId.last(shortId(id)) < 0 ? undefined : '') };

  const byValue = await rows.indexBy(key);
  const column = rows.columnOf(by) as Column;
  return {
    idsWith: (value) =>
      byValue
        .all(key.match(value))
        .filter(isSaved)
        .map((row) => outcomes.idOf(row)),
    lastOf(id) {
      const sent = byId.all(shortId(id)).map((row) => column.valueOf(file.at(row).cells, row));
      const last = sent.findLast((value) => value !== '');
      return last === undefined || isValue(last) ? last : '';
    },
  };
}
