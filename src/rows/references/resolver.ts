import { Messages } from '@salesforce/core';
import { BadCell } from '../../mapping/values/badCell.js';
import { longId, looksLikeId } from '../../model/ids.js';
import { RowState, stateOf, hasRecord } from '../../model/outcome.js';
import { remembering } from '../../model/remembering.js';
import { firstFew } from '../../model/text.js';
import { sharedKeyOf } from '../current/recordKeys.js';
import type { Column, StepRows } from '../stepRows.js';
import type { Matches } from './orgLookup.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

/** Turns a lookup column's value into the parent's Id. */
export type Resolver = (value: string, cells: string[], row: number) => string | BadCell;

type PlannedRow = { rows: StepRows; row: number };

const MOST_REMEMBERED = 10_000;
const MOST_CANDIDATES = 5;

/** Gives something in place of the Id of a parent that the plan has yet to load. */
export type StandIn = (step: number, row: number) => string;

/** `inOrg` is given for a column that names parents by one of their fields, and `existing` for one that names rows. */
export async function resolverFor(
  column: Column,
  { inOrg, existing, standIn }: { inOrg?: Matches; existing?: Matches; standIn?: StandIn },
): Promise<Resolver> {
  // Where the org has the answer, the plan's rows only explain a miss.
  const parents = column.parents.filter(({ rows }) => !inOrg || standIn !== undefined || hasUnsavedRows(rows));
  const indexes = await Promise.all(parents.map(async ({ rows, key }) => rows.indexBy(key)));
  const filtered = await Promise.all(parents.map(async ({ rows, key }) => rows.filteredBy(key)));
  const plannedRows = (value: string): PlannedRow[] =>
    parents.flatMap(({ rows, key }, place) => indexes[place].all(key.match(value)).map((row) => ({ rows, row })));

  const filteredRows = (value: string): PlannedRow[] =>
    parents.flatMap(
      ({ rows, key }, place) => filtered[place]?.all(key.match(value)).map((row) => ({ rows, row })) ?? [],
    );

  const mayRepeat = !column.lookup?.by.unique && (parents.length > 1 || indexes.some(({ earlier }) => earlier));

  const resolve = (value: string): string | BadCell => {
    const matches = inOrg?.(value) ?? [];
    const planned = matches.length > 0 && !mayRepeat ? [] : plannedRows(value);
    // Had one of them failed, the other would pass for the only one.
    const doubtful = mayRepeat ? planned.filter(({ rows }) => !inOrg || hasUnsavedRows(rows)) : planned;
    if (mayRepeat && areSeveralRecords(doubtful)) return severalMatches(column, doubtful.map(placeOf));
    if (column.fromSteps && parents.length > 1 && planned.length > 0) {
      // A left-out row may be the one that is meant, unless its step shares one table with the row that was kept.
      const rivals = filteredRows(value).filter((each) => !planned.some((kept) => shareTable(each, kept)));
      if (rivals.length > 0) return severalMatches(column, [...planned, ...rivals].map(placeOf));
    }
    const saved = inOrg ? [] : planned.filter(({ rows, row }) => hasRecord(rows.outcomes.byRow[row]));
    const ids =
      saved.length > 0
        ? [...new Set(saved.map(({ rows, row }) => rows.outcomes.idOf(row)))]
        : (existing?.(value) ?? matches);
    if (ids.length === 1) return ids[0];
    if (ids.length > 1) {
      // What a dry run has created has no Id to show.
      const created = plannedRows(value).filter(
        ({ rows, row }) => ids.includes(rows.outcomes.idOf(row)) && !looksLikeId(rows.outcomes.idOf(row)),
      );
      return severalMatches(column, [...ids.filter(looksLikeId), ...created.map(placeOf)]);
    }

    // What a dry run has saved is not in the org either.
    const toCome = planned.find(
      ({ rows, row }) => stateOf(rows.outcomes.byRow[row]) === RowState.pending || hasRecord(rows.outcomes.byRow[row]),
    );
    if (standIn && toCome) return standIn(toCome.rows.index, toCome.row);
    const unsaved = planned.find(({ rows, row }) => !hasRecord(rows.outcomes.byRow[row]));
    if (unsaved) return parentFailed(unsaved);
    const [leftOut] = filteredRows(value);
    if (leftOut) return parentFailed(leftOut, 'row.filtered');
    // An Id that no row of the plan has is that of a record which is in the org already.
    if (!inOrg && namesRecordById(column, value)) return longId(value);
    return new BadCell('INVALID_FIELD', messages.getMessage('row.noMatch', [targetOf(column)]));
  };

  return remembering(MOST_REMEMBERED, resolve);
}

/** The row failed because a resolver found no parent for it, or several. */
export const isAboutParent = (error: string): boolean =>
  /^(PARENT_NOT_SAVED|AMBIGUOUS_LOOKUP):|^INVALID_FIELD:.*": no [^"]+ has this [^"]+$/s.test(error);

export const hasUnsavedRows = ({ outcomes, count }: StepRows): boolean => outcomes.tally.succeeded < count;

const namesRecordById = ({ fromSteps, parents, field }: Column, value: string): boolean =>
  !fromSteps ||
  (looksLikeId(value) &&
    (field.referenceTo.length > 1 || parents.some(({ rows }) => value.startsWith(rows.object.keyPrefix ?? ''))));

const targetOf = ({ lookup, parents }: Column): string =>
  lookup
    ? messages.getMessage('row.recordWith', [lookup.object.name, lookup.by.name])
    : messages.getMessage('row.rowWith', [parents.map(({ rows }) => rows.step.name).join(' or ')]);

/** Rows are for one record if they have one key, or have saved the same. */
function areSeveralRecords(planned: PlannedRow[]): boolean {
  if (planned.length < 2) return false;
  const names = planned.map(recordNamedBy);
  const ids = new Map<string, string>();
  planned.forEach(({ rows: { outcomes }, row }, place) => {
    if (hasRecord(outcomes.byRow[row]) && outcomes.idOf(row)) ids.set(names[place], outcomes.idOf(row));
  });
  return new Set(names.map((name) => ids.get(name) ?? name)).size > 1;
}

function recordNamedBy({ rows, row }: PlannedRow): string {
  const { match, identity, object, step } = rows;
  const key = (match ? sharedKeyOf(match) : identity && rows.keyOn(identity.field))?.of(rows.file.at(row).cells);
  return key ? `${object.name}.${step.matchOn?.join() ?? identity?.field.name}=${key}` : `${rows.index} ${row}`;
}

const shareTable = ({ rows: { step: one } }: PlannedRow, { rows: { step: other } }: PlannedRow): boolean =>
  one.file === other.file && one.sheet === other.sheet;

const placeOf = ({ rows, row }: PlannedRow): string =>
  messages.getMessage('row.place', [rows.file.at(row).line, rows.step.name]);

function severalMatches(column: Column, matches: string[]): BadCell {
  const listed = firstFew(matches, MOST_CANDIDATES);
  return new BadCell('AMBIGUOUS_LOOKUP', messages.getMessage('row.severalMatches', [targetOf(column), listed]));
}

function parentFailed({ rows, row }: PlannedRow, otherwise = 'row.notSent'): BadCell {
  // In a hierarchy the first cause is the one to mend, however many generations back it lies.
  const cause = rows.outcomes.errorOf(row).replace(/^PARENT_NOT_SAVED:.*? was not saved: /s, '');
  const tokens = [rows.step.name, rows.file.at(row).line, cause || messages.getMessage(otherwise)];
  return new BadCell('PARENT_NOT_SAVED', messages.getMessage('row.parentFailed', tokens));
}
