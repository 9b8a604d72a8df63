import type { Mask } from '../masking/standIns.js';
import { shortId } from '../model/ids.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Field } from '../salesforce/describe.js';
import { messages } from './messages.js';

/** How held records were masked. `of` gives a field's mask where the target's values may be compared through it. */
export type HeldMasks = {
  has(object: string, field: string): boolean;
  of(object: string, field: Field): Promise<Mask | undefined>;
};

/** Records that were read from an org earlier. They answer in its place. */
export type HeldRecords = {
  standardBook?: string;
  masks: HeldMasks;
  fetch(
    request: { object: string; fields: string[] },
    ids: Iterable<string>,
    onRecord: (cells: string[]) => void,
  ): Promise<void>;
};

export type Source = ConnectedOrg & { held?: HeldRecords };

export type Orgs = { source: Source; target: ConnectedOrg };

export function refuseSameOrg({ source, target }: Orgs): void {
  const [from, to] = [source.client.session, target.client.session];
  if (shortId(from.orgId) === shortId(to.orgId))
    throw messages.createError('error.sameOrg', [from.username, to.username, to.orgId], [], 2);
}
