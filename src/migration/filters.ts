import { MaskKey } from '../masking/key.js';
import { messages } from '../masking/messages.js';
import { rootsOf, withRoots } from '../model/migration.js';
import type { Migration } from '../model/plan.js';
import type { StateFolder } from '../store/stateFolder.js';

// A filter may name a person. A run is stored before it knows whether it masks, so it keeps such filters sealed.

/** No condition starts like this. */
const SEALED = '#sealed ';

/** Text, and dates such as a day of birth. */
const LITERALS = /'(?:[^'\\]|\\.)*'|\d{4}-\d\d-\d\d/g;

function withFilters(migration: Migration, change: (where: string) => string): Migration {
  const changed = <T extends { where?: string }>(each: T): T =>
    each.where ? { ...each, where: change(each.where) } : each;
  return { ...withRoots(migration, rootsOf(migration).map(changed)), children: migration.children?.map(changed) };
}

export const sealFilters = (migration: Migration, state: StateFolder): Migration =>
  withFilters(migration, (where) => (where.match(LITERALS) ? SEALED + MaskKey.of(state).seal(where) : where));

export const unsealFilters = (migration: Migration, state: StateFolder): Migration =>
  withFilters(migration, (where) => {
    if (!where.startsWith(SEALED)) return where;
    const key = MaskKey.of(state);
    try {
      return key.unseal(where.slice(SEALED.length));
    } catch {
      throw messages.createError('error.sealedFilter', [key.origin]);
    }
  });

/** `text` without the values that `where` names. */
export const withoutLiterals = (text: string, where: string): string =>
  (where.match(LITERALS) ?? []).reduce((rest, literal) => rest.replaceAll(literal, "'...'"), text);
