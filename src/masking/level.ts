import type { MaskLevel } from '../model/masks.js';
import type { MigrationSelection } from '../model/migration.js';
import type { OrgKind } from '../salesforce/orgFacts.js';

export type MaskChoice = {
  level: MaskLevel;
  /** It masks only because the target will not say whether it is production. */
  isInDoubt: boolean;
};

export function chooseMask(
  { mask, maskEmails }: Pick<MigrationSelection, 'mask' | 'maskEmails'>,
  source: OrgKind,
  destination: OrgKind | 'folder',
): MaskChoice {
  const stated = mask ?? (maskEmails === undefined ? undefined : maskEmails ? 'emails' : 'none');
  if (stated) return { level: stated, isInDoubt: false };
  if (destination === 'folder') return { level: source.isScratch ? 'emails' : 'personal', isInDoubt: false };
  // A second run mends a masked value, and nothing mends an email that a test org has sent.
  const isInDoubt = destination.isKindUnknown === true;
  if (destination.isProduction && !isInDoubt) return { level: 'none', isInDoubt };
  return { level: source.isProduction ? 'personal' : 'emails', isInDoubt };
}
