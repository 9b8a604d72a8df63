import { hashText } from '../model/hash.js';

// A lock key is a hash, never 0. Two records that share one are merely kept apart for no reason.

/** The same for an Id of 15 characters and of 18. */
export const keyOfId = (id: string): number => hashText(id, Math.min(id.length, 15)) || 1;

/** For a record named by some value. Case is folded, since the org may ignore it. */
export const keyOfValue = (scope: number, value: string): number =>
  hashText(value.trim().toLowerCase(), undefined, scope) || 1;

/** The one lock on the org's tables of roles, groups and their members. */
export const GROUP_MEMBERSHIP_KEY = hashText('group membership');
