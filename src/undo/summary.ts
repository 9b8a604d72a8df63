import { count } from '../model/text.js';
import { messages } from './messages.js';
import type { RecordStore } from './recordStore.js';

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

/** Fields that some record cannot get back, and objects that could not be asked for later work. */
type Gaps = { lostFields?: string[]; unasked: string[] };

export function summaryOf(records: RecordStore, runId: string, { lostFields = [], unasked }: Gaps): UndoSummary {
  const isDue = 'fault IS NULL AND NOT coalesce(isIdle, 0)';
  const restores = `fault IS NULL AND changes != '[]' AND (verdict.id IS NULL OR EXISTS (SELECT 1 FROM json_each(changes)
    WHERE instr(',' || coalesce(kept || ',' || settled, '') || ',', ',' || (value ->> 'field') || ',') = 0))`;
  const objects = records
    .all<UndoSummary['objects'][number]>(
      `SELECT object, sum(effect = 'created' AND state IS NOT 'deleted' AND ${isDue}) toDelete, sum(${restores}) toRestore,
        sum(effect = 'deleted' AND ${isDue}) toUndelete FROM record LEFT JOIN verdict USING (id) GROUP BY object ORDER BY min(record.rowid)`,
    )
    .filter(({ toDelete, toRestore, toUndelete }) => toDelete + toRestore + toUndelete > 0)
    .map((row) => ({ ...row }));
  const conflicts = records.count(
    "verdict JOIN record USING (id) WHERE effect != 'incidental' AND (fault LIKE 'UNDO_CONFLICT%' OR kept != '')",
  );
  const named = (note: string, names: string[]): string[] =>
    names.length > 0 ? [messages.getMessage(note, [names.join(', ')])] : [];
  const notes = [
    ...obstaclesIn(records),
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
