import { count, firstFew } from '../model/text.js';
import { conflict } from './judge.js';
import { messages } from './messages.js';
import { type RecordStore, WAS_THERE } from './recordStore.js';

const MOST_NAMED = 5;

/** What an undo is about to do. */
export type UndoSummary = {
  /** The run that it reverses. */
  runId: string;
  objects: Array<{ object: string; toDelete: number; toRestore: number; toUndelete: number }>;
  /** Records that keep others' later work, whole or in some fields. */
  conflicts: number;
  /** What it cannot reverse. */
  notes: string[];
};

export type UndoQuestion = UndoSummary & { type: 'undo'; org: { username: string; instanceUrl: string } };

type Gaps = {
  /** Fields that some record cannot get back. */
  lostFields?: string[];
  /** Salesforce may not refill a lookup that has had another target meanwhile. */
  unlinked?: string[];
  /** Lookups that an undelete may lose, and no step fills in. */
  unsure?: string[];
  /** Objects that could not be asked for later work. */
  unasked: string[];
};

export function summaryOf(records: RecordStore, runId: string, gaps: Gaps): UndoSummary {
  const { lostFields = [], unlinked = [], unsure = [], unasked } = gaps;
  const isDue = 'fault IS NULL AND NOT coalesce(isIdle, 0)';
  // A relink is part of an undelete.
  const restores = `fault IS NULL AND changes != '[]' AND ((verdict.id IS NULL AND NOT instr(changes, '"relink"'))
    OR EXISTS (SELECT 1 FROM json_each(changes) WHERE value ->> 'late' IS NOT 'relink'
    AND instr(',' || coalesce(kept || ',' || settled, '') || ',', ',' || (value ->> 'field') || ',') = 0))`;
  const objects = records
    .all<UndoSummary['objects'][number]>(
      `SELECT object, sum(effect = 'created' AND state IS NOT 'deleted' AND ${isDue}) toDelete, sum(${restores}) toRestore,
        sum(effect = 'deleted' AND ${isDue}) toUndelete FROM record LEFT JOIN verdict USING (id) GROUP BY object ORDER BY min(record.rowid)`,
    )
    .filter(({ toDelete, toRestore, toUndelete }) => toDelete + toRestore + toUndelete > 0)
    .map((row) => ({ ...row }));
  const conflicts = records.count(
    `verdict JOIN record USING (id) WHERE effect != 'incidental' AND (fault LIKE 'UNDO_CONFLICT%' OR kept != '')
      AND fault IS NOT ?`,
    // These are counted to offer --force, which undeletes nothing of others.
    conflict('deletedSince'),
  );
  const doubted = records
    .all<{ object: string; doubted: string }>(
      "SELECT DISTINCT object, doubted FROM verdict JOIN record USING (id) WHERE doubted != ''",
    )
    .flatMap(({ object, doubted }) => doubted.split(',').map((field) => `${object}.${field}`));
  const released = records
    .all<{ name: string; ids: string }>(
      `SELECT object || '.' || field name, group_concat(DISTINCT id) ids FROM interim CROSS JOIN record USING (id)
        WHERE kind != 'draft' AND ${WAS_THERE} GROUP BY name`,
    )
    .map(({ name, ids }) =>
      messages.getMessage('note.released', [name, firstFew(ids.split(',', MOST_NAMED + 1), MOST_NAMED), runId]),
    );
  const named = (note: string, names: string[]): string[] =>
    names.length > 0 ? [messages.getMessage(note, [names.join(', ')])] : [];
  const notes = [
    ...obstaclesIn(records),
    ...named('note.unknownTargets', [...new Set([...doubted, ...unlinked])]),
    ...named('note.unsureLookups', unsure),
    ...released,
    ...named('note.lostFields', lostFields),
    ...named('note.unasked', unasked),
    ...(objects.some(({ object, toDelete }) => object === 'Contract' && toDelete > 0)
      ? [messages.getMessage('note.contracts')]
      : []),
    ...(objects.some(({ toUndelete }) => toUndelete > 0) ? [messages.getMessage('note.recycleBin')] : []),
    messages.getMessage('note.sideEffects'),
  ];
  return { runId, objects, conflicts, notes };
}

export const obstaclesIn = (records: RecordStore): string[] =>
  records
    .all<{ object: string; obstacle: string; n: number }>(
      'SELECT object, obstacle, count(*) n FROM record WHERE obstacle NOT NULL GROUP BY 1, 2',
    )
    .map(({ object, obstacle, n }) =>
      messages.getMessage('note.obstacle', [object, count(n), messages.getMessage(`obstacle.${obstacle}`)]),
    );
