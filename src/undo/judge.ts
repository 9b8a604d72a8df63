import { holdsFor } from '../mapping/comparing/holds.js';
import { unlessRefused } from '../model/errors.js';
import { longId, shortId } from '../model/ids.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { ObjectDescribe } from '../salesforce/describe.js';
import { query, soqlText } from '../salesforce/query.js';
import { messages } from './messages.js';
import { readRecords } from './readRecords.js';
import { COMES_BACK, type Entry, MAY_BE_AS_IT_WAS, type RecordStore, type Verdict, WAS_THERE } from './recordStore.js';
import { findReferrers } from './referrers.js';

/** Roll-ups climb three levels of master-detail at most. */
const MOST_LEVELS_OF_ROLL_UPS = 3;

/** Most records need no verdict, and so no reading. */
const IS_PLAIN = `state IS 'live' AND NOT isEdited
  AND (effect = 'created' OR (effect = 'updated' AND obstacle IS NULL AND NOT ${MAY_BE_AS_IT_WAS}))`;

export type JudgeOptions = {
  isForced: boolean;
  /** The users who ran the run, and its undo so far. None if the run has set LastModifiedById itself. */
  usernames: string[];
  /** Called once the records have been read, before their verdicts. */
  onRead?: () => Promise<void>;
};

export const conflict = (reason: string, tokens: string[] = []): string =>
  `UNDO_CONFLICT:${messages.getMessage(`conflict.${reason}`, tokens)}`;

export const impossible = (reason: string, tokens: string[] = []): string =>
  `UNDO_IMPOSSIBLE:${messages.getMessage(`obstacle.${reason}`, tokens)}`;

/** Reads the org, and decides what is to be left as it is. Gives the objects that could not be asked for later work. */
export async function judge(records: RecordStore, org: ConnectedOrg, options: JudgeOptions): Promise<string[]> {
  for (const table of ['verdict', "record WHERE effect = 'incidental'"]) records.run(`DELETE FROM ${table}`);
  records.run('UPDATE record SET state = NULL WHERE state NOT NULL');
  records.run('UPDATE link SET isCurrent = 0');

  const objects = await Promise.all(records.objects().map(async (name) => org.schema.describe(name)));
  const authors = new Set(await userIdsOf(org, options.usernames));
  for (const { name } of objects)
    for (const id of await readRecords(records, org, name, objects)) authors.add(shortId(id));
  const knowsAuthors = options.usernames.length > 0 && authors.size > 0;
  const isOurs = (id?: string | null): boolean => !knowsAuthors || !id || authors.has(shortId(id));

  markEdited(records, knowsAuthors ? [...authors] : undefined);
  await options.onRead?.();
  const { undeletes } = records;
  for (const object of objects) {
    const judgeOne = judgeFor(records, object, { ...options, undeletes });
    await records.each(`object = ? AND NOT (${IS_PLAIN})`, [object.name], judgeOne);
  }

  const keep = (id: string, referrer: string): void => {
    if (!records.verdictOf(id))
      records.setVerdict(id, { fault: conflict('referredTo', [referrer]), kept: [], settled: [] });
  };
  const unasked = options.isForced ? [] : await findReferrers({ records, org, isOurs, keep });
  keepParents(records, options.isForced);
  return unasked;
}

async function userIdsOf({ client }: ConnectedOrg, usernames: string[]): Promise<string[]> {
  if (usernames.length === 0) return [];
  const soql = `SELECT Id FROM User WHERE Username IN (${usernames.map(soqlText).join()})`;
  const users = await unlessRefused(query<{ Id: string }>(client, soql, 'query', { optional: true }));
  return users?.map(({ Id }) => shortId(Id)) ?? [];
}

/**
 * A batch's end is later than its rows' saves, so another user's name counts too. Without a stamp, only the values can
 * tell. Once edited, always edited.
 */
function markEdited(records: RecordStore, authors?: string[]): void {
  // A child that the run moved away has changed its old parent's roll-ups as well.
  records.run(`INSERT OR IGNORE INTO link SELECT parent.id, child.id, value ->> 'field', 'clear', 0
    FROM record child CROSS JOIN json_each(child.changes) CROSS JOIN record parent ON parent.id = value ->> 'old'
    WHERE child.${WAS_THERE}`);
  const climb = `UPDATE record SET savedAt = latest.at FROM (
    SELECT parent, max(savedAt) at FROM link JOIN record ON id = child GROUP BY parent) latest WHERE id = parent AND savedAt < at`;
  for (let level = 0; level < MOST_LEVELS_OF_ROLL_UPS && records.run(climb) > 0;) level++;
  const descend = `UPDATE record SET savedAt = latest.at FROM (
    SELECT child, max(savedAt) at FROM link JOIN record ON id = parent WHERE onDelete = 'cascade' AND wasGone GROUP BY child
  ) latest WHERE id = child AND wasGone AND savedAt < at`;
  // Deleting a parent is a save to the children that go with it, and so is undeleting it.
  while (records.undeletes && records.run(descend) > 0);
  records.run(
    `UPDATE record SET isEdited = 1 WHERE modifiedAt > savedAt OR id IN later
      OR (effect = 'updated' AND state NOT NULL AND modifiedAt IS NULL)
      OR (?1 NOT NULL AND state = 'live' AND substr(modifiedBy, 1, 15) NOT IN (SELECT value FROM json_each(?1)))`,
    authors ? JSON.stringify(authors) : null,
  );
}

function judgeFor(
  records: RecordStore,
  object: ObjectDescribe,
  context: { isForced: boolean; undeletes: boolean },
): (entry: Entry) => void {
  const comparisons = new Map(object.fields.map((field) => [field.name, holdsFor(field)]));
  const hasInterim = records.get('SELECT 1 FROM interim') !== undefined;
  return (entry) => {
    const { id, changes, now } = entry;
    const isProtected = entry.isEdited === 1 && !context.isForced;
    const verdict: Verdict = { ...existenceOf(entry, isProtected, context.undeletes), kept: [], settled: [] };
    const hadSettled = changes.filter(({ isSettled }) => isSettled).length;
    for (const change of entry.state ? changes : []) {
      const { field, old, sent, mayReturn } = change;
      const stored = now[field];
      const holds = (value?: string): boolean =>
        !!value && stored !== undefined && comparisons.get(field)?.(value, stored) === true;
      // The undo itself may have put a value there, to make way for the old one.
      const interim = (): string | undefined =>
        records.get<{ value: string }>('SELECT value FROM interim WHERE id = ? AND field = ?', id, field)?.value;
      const wasCleared = (): boolean =>
        mayReturn === true &&
        stored === '' &&
        !!records.get("SELECT 1 FROM record WHERE id = ? AND effect = 'deleted'", longId(sent ?? ''));
      if (!comparisons.has(field) || (stored === old && !mayReturn && !interim())) change.isSettled = true;
      if (change.isSettled) verdict.settled.push(field);
      else if (isProtected && stored !== old && !holds(sent) && !holds(interim()) && !wasCleared())
        verdict.kept.push(field);
      const isFilledAgain = change.late === 'unlink' && change.isSettled && stored;
      if (change.isDoubted && !isFilledAgain) (verdict.doubted ??= []).push(field);
    }
    if (verdict.settled.length > hadSettled)
      records.run('UPDATE record SET changes = ? WHERE id = ?', JSON.stringify(changes), id);
    // One that is gone is in nobody's way.
    if (
      hasInterim &&
      entry.effect === 'created' &&
      entry.state !== 'live' &&
      !records.has(`id = ? AND ${COMES_BACK}`, id)
    )
      verdict.settled = records
        .all<{ field: string }>('SELECT field FROM interim WHERE id = ?', id)
        .map(({ field }) => field);
    if (verdict.fault || verdict.isIdle || verdict.doubted || verdict.kept.length + verdict.settled.length > 0)
      records.setVerdict(id, verdict);
  };
}

/**
 * Whether the record is to be deleted or undeleted, or is there to be changed. Where the undo `undeletes`, a deleted
 * record may have gone with its parent, and will then come back with it.
 */
function existenceOf(entry: Entry, isProtected: boolean, undeletes: boolean): Pick<Verdict, 'fault' | 'isIdle'> {
  const { effect, state, obstacle } = entry;
  if (obstacle) return { fault: impossible(obstacle) };
  if (effect === 'created') {
    if (state === 'deleted') return { isIdle: !undeletes };
    // One that is hidden may still be there.
    return isProtected && state ? { fault: conflict('edited') } : {};
  }
  if (effect === 'updated') {
    if (!state) return { fault: impossible('outOfSight') };
    return state === 'deleted' && !undeletes ? { fault: conflict('deletedSince') } : {};
  }
  if (state === 'live' || (entry.modifiedAt ?? Infinity) < entry.deletableFrom) return { isIdle: true };
  // Where the org did not say when the run deleted it, no stamp shows a second delete.
  return isProtected && state && entry.savedAt > 0 ? { fault: conflict('deletedAgain') } : {};
}

/**
 * A created record stays while one of the run's own that stays refers to it, or one whose lookup is not restored. Force
 * may clear such a lookup, but never lets a cascade take a record that was there before the run.
 */
function keepParents(records: RecordStore, isForced: boolean): void {
  const isRestored = `EXISTS (SELECT 1 FROM json_each(child.changes)
      WHERE value ->> 'field' = link.field AND value ->> 'isSettled' IS NULL)
    AND instr(',' || coalesce(verdict.kept, '') || ',', ',' || link.field || ',') = 0`;
  const staysLinked = `verdict.fault NOT NULL OR (child.effect IN ('updated', 'deleted') AND NOT (${isRestored})
    AND (child.isEdited OR onDelete = 'cascade'))`;
  const keep = `INSERT OR IGNORE INTO verdict SELECT parent.id, replace(?, '%', child.id), 0, '', '', '' FROM link
    CROSS JOIN record parent ON parent.id = link.parent CROSS JOIN record child ON child.id = link.child
    LEFT JOIN verdict ON verdict.id = child.id
    WHERE isCurrent AND parent.effect IN ('created', 'incidental') AND (${staysLinked})
    AND (onDelete = 'cascade' OR NOT ?)`;
  while (records.run(keep, conflict('referredTo', ['%']), +isForced) > 0);
}
