import { looksLikeId } from '../../model/ids.js';
import { codeOf } from '../../store/causes.js';

export type ErrorKind = 'lock' | 'passing' | 'internal' | 'smaller' | 'storage' | 'final';

const GOVERNOR_LIMIT =
  /^REQUEST_RUNNING_TOO_LONG|System\.LimitException|Apex CPU time limit|Too many (SOQL queries|DML statements|batch retries)|Apex heap size/i;
/** The org has as many long transactions as it allows. Those of Bulk do not count. */
const TOO_MANY_LONG = /ConcurrentPerOrgLongTxn|Concurrent requests limit exceeded/i;

/** A trigger wraps the error that it met in one of its own, so these are looked for anywhere in the message. */
const KINDS: Array<[ErrorKind, RegExp]> = [
  [
    'lock',
    /UNABLE_TO_LOCK_ROW|unable to obtain exclusive access|Record Currently Unavailable|could not acquire lock|group membership operation already in progress/i,
  ],
  ['storage', /^STORAGE_LIMIT_EXCEEDED/],
  ['passing', /^(TOO_MANY_APEX_REQUESTS|SERVER_UNAVAILABLE|TERRITORY_REALIGN_IN_PROGRESS)/],
  ['passing', TOO_MANY_LONG],
  ['smaller', GOVERNOR_LIMIT],
  // Rows that the org takes for one record, though their keys differ.
  ['smaller', /^DUPLICATE_VALUE:(Duplicate external id specified|Maximum number of duplicate updates)/i],
  ['internal', /^UNKNOWN_EXCEPTION/],
];

export const kindOf = (error: string): ErrorKind => KINDS.find(([, pattern]) => pattern.test(error))?.[0] ?? 'final';

export const isGovernorLimit = (error: string): boolean => GOVERNOR_LIMIT.test(error) || TOO_MANY_LONG.test(error);

export const isDuplicate = (error: string): boolean => codeOf(error) === 'DUPLICATES_DETECTED';

export const isAlreadyDeleted = (error: string): boolean => codeOf(error) === 'ENTITY_IS_DELETED';

/** The records that a lock error says were being locked. */
export const contestedIds = (error: string): string[] =>
  (/\d+ records?: ?([\w, ]+)/.exec(error)?.[1] ?? '').split(/[, ]+/).filter(looksLikeId);
