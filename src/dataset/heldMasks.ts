import { hash } from 'node:crypto';
import { MaskKey } from '../masking/key.js';
import type { HeldMasks } from '../migration/orgs.js';
import type { Dataset } from '../model/dataset.js';
import { shortId } from '../model/ids.js';
import type { OrgFacts } from '../salesforce/orgFacts.js';
import type { StateFolder } from '../store/stateFolder.js';

/** It outlasts a change of filter, limit or children, after which a load should still update what it has made. */
export const datasetIdOf = (orgId: string, root: string): string =>
  hash('sha256', `${shortId(orgId)} ${root}`).slice(0, 16);

/** A dataset has no real values. But whoever has its key can mask the target's, and compare those. */
export function heldMasksOf(dataset: Dataset, root: string, target: OrgFacts, state: StateFolder): HeldMasks {
  const { id, masked = {}, maskFingerprint } = dataset;
  // Stand-ins must not overwrite the records that they stand for.
  const holdsOriginals = target.isProduction || id === datasetIdOf(target.id, root);
  return {
    has: (object, field) => `${object}.${field}` in masked,
    async of(object, field) {
      const kind = masked[`${object}.${field.name}`];
      const key = kind && !holdsOriginals ? MaskKey.of(state) : undefined;
      if (!key || key.fingerprint !== maskFingerprint) return undefined;
      // Many people share a stand-in that has no tag, so only the distinct form may find a record.
      return (await import('../masking/standIns.js')).maskOf(kind, field, true, key);
    },
  };
}
