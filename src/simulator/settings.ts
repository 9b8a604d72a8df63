import { z } from 'zod';
import { faultSchema, patternSchema } from './http/faultSpec.js';
import { objectSpecSchema } from './schema/spec.js';

const amount = z.number().nonnegative();
const count = z.int().nonnegative();
const on = z.boolean().default(true);
const off = z.boolean().default(false);
const list = <T extends z.ZodRawShape>(shape: T): z.ZodDefault<z.ZodArray<z.ZodObject<T, z.core.$strict>>> =>
  z.array(z.strictObject(shape)).default([]);
const series = z.string().regex(/^[0-9A-Za-z]{3}$/);
const automation = { object: z.string(), name: z.string().optional(), active: on };
const events = z.array(z.enum(['insert', 'update', 'delete'])).default(['insert', 'update']);

/** Field values, in which `{Name}` stands for that field of the record at hand. */
const values = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]));

const model = z.strictObject({
  /** With none, batches stay queued. */
  workers: count.default(25),
  pickUpSeconds: amount.default(2),
  chunkSeconds: amount.default(0.1),
  rowSeconds: amount.default(0.0121),
  /** How much each other running chunk slows a chunk. */
  crowding: amount.default(0.011),
  lockTimeoutSeconds: amount.default(10),
  batchTimeoutSeconds: amount.default(300),
  bulk1Rounds: count.default(10),
  bulk2Rounds: count.default(20),
  bulk2BatchRows: z.int().positive().default(10_000),
  queryRowSeconds: amount.default(0.00001),
  /** Otherwise a call that saves records is answered only once the virtual clock has been moved past its end. */
  callsMoveVirtualClock: on,
});

const allowances = z.strictObject({
  batches: count.default(15_000),
  batchesUsed: count.default(0),
  apiCalls: count.default(5_000_000),
  apiCallsUsed: count.default(0),
  /** A record takes 2 KB. */
  storageMb: amount.default(100_000),
  fileStorageMb: amount.default(100_000),
  bulk2UploadBytes: count.default(112_500_000),
  queryPageRows: z.int().positive().default(2000),
  bulkQueryPageRows: z.int().positive().default(100_000),
  /** New file versions in a day. */
  publications: count.default(200_000),
  publicationsUsed: count.default(0),
  attachmentBytes: count.default(25 * 2 ** 20),
  /** Past this many, the records that were deleted first are purged. */
  recycleBinRecords: count.optional(),
  /** Calls at once that have run for 20 seconds, and for 5 seconds with Apex. */
  longRequests: count.default(25),
  longTransactions: count.default(10),
});

/** In real time, whatever the clock. */
const network = z.strictObject({
  delaySeconds: amount.default(0),
  /** For each connection, either way. */
  bytesPerSecond: z.number().positive().optional(),
});

const permissions = z.strictObject({
  limits: on,
  setup: on,
  bulk1: on,
  hardDelete: off,
  refreshToken: on,
  deferSharing: on,
  /** Without it, queries miss other owners' records of an object whose sharing model is `Private`. */
  viewAllData: on,
  viewEncryptedData: off,
  queryAllFiles: off,
  soap: on,
});

/** What Salesforce leaves unsaid. A loader must be right with each of these either way. */
const quirks = z.strictObject({
  shuffleQueries: off,
  shuffleBulk2Results: on,
  rewriteBulk2Numbers: on,
  rewriteBulk2Others: on,
  bulk2FailuresHaveIds: off,
  bulk2AbortStopsAtOnce: off,
  bulk2CreatedStatus: z.int().default(200),
  bulk1ErrorStatus: z.int().default(400),
  bulk1ElementOrder: on,
  bulk1LimitHeader: off,
  gzipReplies: off,
  gzipLabelOnEmptyReplies: off,
  jwtSessions: off,
  gzipBulk2Uploads: on,
  nestedLimits: on,
  trimText: on,
  blankTakesDefault: on,
  digitBooleans: on,
  deleteTakesOnlyId: on,
  parentFoundInSameChunk: off,
  repeatedKeysInChunkFail: on,
  everyLookupLocks: off,
  unchangedParentLocks: on,
  deleteLocksParents: on,
  locksPassThrough: on,
  automationByDurableId: off,
  foldLineBreaks: on,
  roundDatetimes: off,
  multiSelectInDefinedOrder: on,
  emptyIdIsBlank: off,
  rollUpsModifyParent: on,
  purgedRowsShown: on,
  undeleteRestoresEveryLookup: off,
  cascadedChildUndeletesAlone: off,
  shuffleUndeleteResults: off,
  undeleteTakesOnly200: on,
  badValueFailsRequest: on,
  emptyTextClears: on,
  restTakesNaAsText: on,
  everyParentNeedsType: off,
  rolledBackRowsHaveIds: on,
  bulkSavesAlertedDuplicates: off,
  duplicatesFoundInSameChunk: off,
  bulkRunsAssignmentRules: off,
  upperCaseChecksums: off,
  linksInSemiJoins: off,
  compoundFieldsDefinedOnce: on,
  maxRecordsPassesPageEnd: off,
  resultPages: z.enum(['clients', 'guide', 'guideTable', 'absent']).default('clients'),
});

const settingsSchema = z.strictObject({
  /** On `virtual` time moves only when told to; on `instant` work takes no time. */
  clock: z.enum(['real', 'virtual', 'instant']).default('real'),
  speed: z.number().positive().default(1),
  /** How far the org's date is ahead of the computer's. */
  clockSkewSeconds: z.number().default(0),
  seed: z.int().default(1),
  model: model.prefault({}),
  allowances: allowances.prefault({}),
  network: network.prefault({}),
  permissions: permissions.prefault({}),
  quirks: quirks.prefault({}),
  faults: z.array(faultSchema).default([]),

  triggers: list({
    ...automation,
    events,
    rowSeconds: amount.default(0),
    /** `grandparent` is the parent Account of each Account that a row locks. */
    locks: z.enum(['grandparent', 'shared']).optional(),
    lockError: z.enum(['dml', 'forUpdate']).default('dml'),
    /** A chunk with more rows breaks a governor limit. */
    mostRows: count.optional(),
    /** Changes the record before it is saved. */
    sets: values.optional(),
    /** Makes a record for each one saved. `{Id}` in a lookup makes it a child. */
    creates: z.strictObject({ object: z.string(), values }).optional(),
    updatesParent: z.strictObject({ lookup: z.string(), values: values.default({}) }).optional(),
  }),
  /** What a second user does, with this chance at each request, `times` times in all. */
  colleague: list({
    object: z.string(),
    action: z.enum(['insert', 'update', 'delete']).default('update'),
    values: values.default({}),
    rate: amount.max(1).default(1),
    times: count.optional(),
  }),
  /** Refuses a record whose field matches the pattern; a blank field is the empty text. */
  validationRules: list({ ...automation, field: z.string(), pattern: patternSchema, message: z.string() }),
  /** Fails rows at a rate, `times` times in all. */
  passingErrors: list({
    object: z.string().optional(),
    rate: amount.max(1).default(1),
    times: count.optional(),
    error: z.string().default('TOO_MANY_APEX_REQUESTS:Too many concurrent Apex requests:--'),
  }),
  flows: list({
    ...automation,
    triggerType: z.string().default('RecordAfterSave'),
    recordTriggerType: z.string().default('CreateAndUpdate'),
  }),
  workflowRules: list(automation),
  /** Finds another record with the same values in all of `fields`; with none, it finds nothing. */
  duplicateRules: list({
    ...automation,
    events,
    fields: z.array(z.string()).default([]),
    action: z.enum(['alert', 'block']).default('alert'),
    message: z.string().default('Use one of these records?'),
  }),
  sharingModels: z.record(z.string(), z.string()).default({}),
  sharingRules: z.record(z.string(), count).default({}),
  deferSharingRules: off,
  deferGroupMembership: off,
  currency: z.string().default('USD'),
  sandbox: on,
  edition: z.string().default('Enterprise Edition'),

  // The rest is read once, when the org starts.
  port: count.max(65_535).default(0),
  /** Characters 4 to 6 of every record Id. Two orgs that share them are like production and its full sandbox. */
  idSeries: series.optional(),
  /** The same of the org's own Id, and so its username, and of its jobs and batches. Records follow it by default. */
  orgSeries: series.optional(),
  personAccounts: off,
  /** New objects, and changes to those that the org has anyway. */
  objects: z.record(z.string(), objectSpecSchema).default({}),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;

/** Lays `changes` over `base`. Groups of figures and switches are merged; lists are replaced. */
export function readSettings(changes: SettingsInput, base?: Settings): Settings {
  const fixed = base && ['port', 'idSeries', 'orgSeries', 'personAccounts', 'objects'].find((name) => name in changes);
  if (fixed) throw new SettingsError(`${fixed} can be set only when the org starts.`);
  const groups = (['model', 'allowances', 'network', 'permissions', 'quirks'] as const).map(
    (group) => [group, { ...base?.[group], ...changes[group] }] as const,
  );
  const parsed = settingsSchema.safeParse({ ...base, ...changes, ...Object.fromEntries(groups) });
  if (!parsed.success) throw new SettingsError(z.prettifyError(parsed.error));
  return parsed.data;
}

export class SettingsError extends Error {}
