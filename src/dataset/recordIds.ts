// What a dataset's records are called in a subset, in the record map and in result files.

import type { NamedKind, SetupRow } from './format.js';

/** Each file has keys of its own. */
export const keyedId = (object: string, key: string): string => `${object}:${key}`;

/** A row without a key is known by what it holds. */
export const keylessId = (object: string, digest = ''): string => `${object}#${digest}`;

/** It starts as the Id of such a record does, and holds all that is known of it. */
export const namedId = ({ keyPrefix }: NamedKind, row: SetupRow): string => keyPrefix + JSON.stringify(row);

export const setupRowIn = (id: string): SetupRow | undefined =>
  /^\w{3}\{/.test(id) ? (JSON.parse(id.slice(3)) as SetupRow) : undefined;
