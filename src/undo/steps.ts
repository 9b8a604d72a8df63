import { CLEAR } from '../mapping/columns/binding.js';
import { asCell } from '../migration/columns.js';
import type { Operation, Step } from '../model/plan.js';
import { orderSteps } from '../plan/stepOrder.js';
import type { ProvidedStep } from '../run/planProvider.js';
import type { RowSource } from '../source/rowSource.js';
import { type Change, type RecordStore, WAS_THERE } from './recordStore.js';

/**
 * In the order in which they run: activated orders go back to draft, values in the way are released, lookups are emptied
 * for an undelete to fill, records are undeleted, values in the way that came back are vacated, fields restored, lookups
 * that the undeletes lost filled in, inactive owners given back, new records deleted, and statuses set. A step is named OBJECT-KIND.
 */
export const KINDS = [
  'draft',
  'release',
  'unlink',
  'undelete',
  'vacate',
  'restore',
  'relink',
  'owner',
  'delete',
  'status',
] as const;
export type Kind = (typeof KINDS)[number];

export const RESTORING_KINDS: Kind[] = ['unlink', 'restore', 'relink', 'owner', 'status'];

export const kindOf = ({ name }: Pick<Step, 'name'>): Kind => name.split('-')[1] as Kind;

/** Each level is a round trip to the org. */
const MOST_LEVELS = 12;

const ID_AND_CHANGES = "'[' || json_quote(id) || ',' || changes || ']'";

/** What a step takes over from the run's steps on its object, and from the flags. */
export type Tuning = (object: string) => Partial<Step>;

/** The steps that put the stored records back. */
export function stepsOf(records: RecordStore, runId: string, tuning: Tuning): ProvidedStep[] {
  // A lookup that is released first has no say in the order of the deletes.
  records.run(`UPDATE link SET onDelete = 'clear'
    WHERE onDelete = 'restrict' AND (child, field) IN (SELECT id, field FROM interim WHERE kind = 'release')`);
  const objects = parentsFirst(records);
  markLevels(records);
  // Deleting a created parent depends on whether its children were moved back.
  const deletes = records.has("effect = 'created'");
  const stepOf = (object: string, kind: Kind, rows: Rows, level = 0): ProvidedStep[] => {
    if (!records.has(`object = ? AND ${rows.condition}`, object)) return [];
    const name = `${object}-${kind}${level > 0 ? `-${level + 1}` : ''}`;
    const operation: Operation = kind === 'delete' || kind === 'undelete' ? kind : 'update';
    const step = {
      ...tuning(object),
      name,
      object,
      operation,
      file: `${object} of run ${runId}`,
      verbatim: true,
      undo: false,
      ...(kind === 'relink' && { skipUnchanged: true }),
    };
    const read: RowSource['read'] = async (onRow) => {
      let row = 0;
      await records.eachValue(
        ID_AND_CHANGES,
        `object = ? AND ${rows.condition}`,
        [object],
        ([id, changes]: [string, Change[]]) => {
          if (kind === 'restore' && deletes) records.run('UPDATE record SET restoreRow = ? WHERE id = ?', row, id);
          const values = rows.valuesOf?.(id, changes);
          onRow([id, ...rows.fields.map((field) => values?.get(field) ?? '')], ++row + 1);
        },
      );
    };
    const source = { name: step.file, header: ['Id', ...rows.fields], read };
    return [{ step, isRegular: true, open: async () => Promise.resolve(source) }];
  };

  return KINDS.flatMap((kind) =>
    (kind === 'delete' ? objects.toReversed() : objects).flatMap((object) => {
      if (kind === 'draft' || kind === 'release' || kind === 'vacate')
        return stepOf(object, kind, interimRows(records, object, kind));
      if (kind !== 'delete' && kind !== 'undelete') return stepOf(object, kind, restoringRows(records, object, kind));
      const ofKind = `effect = '${kind === 'delete' ? 'created' : 'deleted'}'`;
      const select = `SELECT DISTINCT level FROM record WHERE object = ? AND ${ofKind} ORDER BY level ${kind === 'delete' ? '' : 'DESC'}`;
      return records
        .all<{ level: number }>(select, object)
        .flatMap(({ level }, place) =>
          stepOf(object, kind, { condition: `${ofKind} AND level = ${level}`, fields: [] }, place),
        );
    }),
  );
}

type Rows = { condition: string; fields: string[]; valuesOf?(id: string, changes: Change[]): Map<string, string> };

function interimRows(records: RecordStore, object: string, kind: Kind): Rows {
  const select = 'SELECT DISTINCT field FROM interim CROSS JOIN record USING (id) WHERE object = ? AND kind = ?';
  return {
    condition: `id IN (SELECT id FROM interim WHERE kind = '${kind}')`,
    fields: records.all<{ field: string }>(select, object, kind).map(({ field }) => field),
    valuesOf: (id) =>
      new Map(
        records
          .all<{ field: string; value: string }>('SELECT field, value FROM interim WHERE id = ? AND kind = ?', id, kind)
          .map(({ field, value }) => [field, value]),
      ),
  };
}

/** An updated record has a row even with nothing left to restore, so that the results account for it. */
function restoringRows(records: RecordStore, object: string, kind: Kind): Rows {
  const isOwn = `coalesce(value ->> 'late', 'restore') = '${kind}'`;
  // Few changes are late, and searching the text is much cheaper than parsing it.
  const hasLate = `instr(changes, '"late":')`;
  const mayHave = kind === 'restore' ? WAS_THERE : `${WAS_THERE} AND ${hasLate}`;
  const select = `SELECT DISTINCT value ->> 'field' field FROM record, json_each(changes)
    WHERE object = ? AND ${mayHave} AND ${isOwn}`;
  const isPlain = kind === 'restore' ? `effect = 'updated' AND NOT ${hasLate}` : 'false';
  return {
    condition: `${mayHave} AND (${isPlain} OR EXISTS (SELECT 1 FROM json_each(changes) WHERE ${isOwn}))`,
    fields: records.all<{ field: string }>(select, object).map(({ field }) => field),
    valuesOf: (_, changes) =>
      new Map(
        changes.flatMap(({ field, old, late = 'restore' }) => (late === kind ? [[field, asCell(old) || CLEAR]] : [])),
      ),
  };
}

/** Where objects refer to each other, the lookups that would stop or widen a delete count first. */
function parentsFirst(records: RecordStore): string[] {
  const objects = records.objects("effect != 'incidental'");
  const needs = records
    .all<{ child: string; parent: string; onDelete: string }>(
      `SELECT DISTINCT child.object child, parent.object parent, onDelete FROM link
        CROSS JOIN record child ON child.id = link.child CROSS JOIN record parent ON parent.id = link.parent
        WHERE child.object != parent.object AND child.effect != 'incidental' AND parent.effect != 'incidental'`,
    )
    .map(({ child, parent, onDelete }) => ({
      step: objects.indexOf(child),
      on: objects.indexOf(parent),
      strength: ['restrict', 'cascade', 'awaits', 'clear'].indexOf(onDelete) + 1,
    }));
  return orderSteps(objects, needs).order.map((place) => objects[place]);
}

/** Within one object, a record's level is above those of the children that must be deleted before it, or undeleted after. */
function markLevels(records: RecordStore): void {
  const raise = `UPDATE record SET level = ?1 + 1 WHERE id IN (SELECT parent.id FROM link
    CROSS JOIN record child ON child.id = link.child CROSS JOIN record parent ON parent.id = link.parent
    WHERE (isCurrent OR onDelete = 'awaits') AND child.level = ?1 AND child.object = parent.object AND child.effect = parent.effect
    AND (child.effect = 'deleted' OR (child.effect = 'created' AND onDelete != 'clear')))`;
  for (let level = 0; level < MOST_LEVELS - 1 && records.run(raise, level) > 0;) level++;
}
