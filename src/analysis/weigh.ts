import { looksLikeId, shortId } from '../model/ids.js';
import { childCounts, IDS_IN_A_QUERY } from '../salesforce/childCounts.js';
import type { Field } from '../salesforce/describe.js';
import type { Heavy } from './finding.js';
import type { Target } from './lookups.js';
import type { Preview } from './preview.js';
import { namesOf } from './recordNames.js';

/** Salesforce's figure for the children of one parent, and for the records of one object under one owner. */
export const SKEW_THRESHOLD = 10_000;
export const MOST_HEAVY = 10;

export type Weights = {
  heaviest: Heavy[];
  /** How many are over the threshold, and the rows of the load that point at those. */
  skewed: number;
  skewedRows: number;
  /** False when the org would not count the children that some of them have already. */
  isComplete: boolean;
};

/** The children that it has once the load is in, or before a delete. */
export const childrenOf = ({ rows, added, inOrg }: Omit<Heavy, 'name'>): number =>
  inOrg === null ? rows : inOrg + added;

/** Adds the org's children to the file's, in two queries however many parents there are. `targets` come heaviest first. */
export async function weigh(preview: Preview, object: string, field: Field, targets: Target[]): Promise<Weights> {
  const { client } = preview.org;
  const existing = targets.filter(({ id }) => looksLikeId(id));
  const [first, rest] = [existing.slice(0, IDS_IN_A_QUERY), existing.slice(IDS_IN_A_QUERY)];
  const ofFirst = await childCounts(client, object, field.name, { ids: first.map(({ id }) => id) });
  // The others have few rows here, so only one that is nearly skewed already can matter.
  const mostAdded = rest.reduce((most, { added }) => Math.max(most, added), 0);
  const ofRest =
    rest.length > 0
      ? await childCounts(client, object, field.name, { over: Math.max(SKEW_THRESHOLD - mostAdded, 0) })
      : new Map<string, number>();

  const counted = new Set(ofFirst && first);
  const inOrgOf = (target: Target): number | null => {
    if (!looksLikeId(target.id)) return 0;
    return counted.has(target) ? (ofFirst?.get(shortId(target.id)) ?? 0) : (ofRest?.get(shortId(target.id)) ?? null);
  };
  const weighed = targets
    .map((target) => ({ ...target, inOrg: inOrgOf(target) }))
    .sort((one, other) => childrenOf(other) - childrenOf(one));
  const skewed = weighed.filter((target) => childrenOf(target) > SKEW_THRESHOLD);
  const top = weighed.slice(0, MOST_HEAVY);
  const nameOf = await namesOf(
    preview,
    field,
    top.map(({ id }) => id),
  );
  return {
    heaviest: top.map(({ id, ...counts }) => ({ name: nameOf(id), id: looksLikeId(id) ? id : undefined, ...counts })),
    skewed: skewed.length,
    skewedRows: skewed.reduce((sum, { rows }) => sum + rows, 0),
    isComplete: ofFirst !== undefined && ofRest !== undefined,
  };
}
