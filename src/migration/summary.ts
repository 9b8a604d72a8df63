import type { MaskListing } from '../masking/masker.js';
import type { MaskLevel } from '../model/masks.js';
import type { OrgFacts } from '../salesforce/orgFacts.js';
import type { FileSummary } from './files/matchFiles.js';

/** Why a field of the source is not copied. "computed" ones can be written in neither org. */
export type SkipReason = 'missing' | 'readOnly' | 'binary' | 'unlisted' | 'computed';

export type ObjectCount = MaskListing & {
  object: string;
  /** A "parent" is not in the plan, but records that are cannot be saved without it. */
  role: 'root' | 'child' | 'parent';
  /** The sum of `toInsert` and `toUpdate`. */
  records: number;
  toInsert: number;
  toUpdate: number;
  /** Records in the target that the new ones may duplicate, since nothing links them to the source. */
  unmatchedInTarget: number;
  skippedFields: Array<{ field: string; reason: SkipReason }>;
  /** The records to update may hold what is now masked, so their old values are not kept. */
  mayHoldRealValues?: boolean;
};

/** So many records are left out, or cannot be copied as they are. */
export type SpecialCase = {
  object: string;
  kind:
    | 'convertedLead'
    | 'convertedCopy'
    | 'series'
    | 'occurrence'
    | 'invitation'
    | 'directRelation'
    | 'reopened'
    | 'staysActivated'
    | 'businessHours';
  records: number;
};

/** What a migration will do. */
export type MigrationSummary = {
  source: OrgFacts;
  target: OrgFacts;
  objects: ObjectCount[];
  total: number;
  mask: MaskLevel;
  masksEmails: boolean;
  /** Values are masked only because the target will not say whether it is production. */
  masksInDoubt: boolean;
  specialCases: SpecialCase[];
  /** Optional lookups to records that are neither in the subset nor in the target. */
  emptiedReferences: Array<{ object: string; field: string; records: number }>;
  fallbackOwner: string;
  replacedOwners: Array<{ object: string; owner: string; reason: 'missing' | 'inactive'; records: number }>;
  /** Their records will fail. */
  missingRecordTypes: Array<{ object: string; name: string; records: number }>;
  /** Person accounts that become business accounts, because the target lacks the feature. */
  personsAsBusinesses: number;
  files?: FileSummary;
};

export type StorageFit = {
  /** For the new records. */
  neededMb: number;
  /** This and the rest are absent when the user may not read the target's limits. */
  leftMb?: number;
  /** At most the number of roots that the source has. */
  largestLimit?: number;
  /** It lies beyond the roots that were read, so it assumes that the others have as many children. */
  isEstimate?: boolean;
};

export type MigrationPreview = MigrationSummary & { storage: StorageFit };
