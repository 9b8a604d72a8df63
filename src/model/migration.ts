import { z } from 'zod';
import { FIELD_MASKS, MASK_LEVELS } from './masks.js';
import { byName, count, name } from './planValues.js';

const where = name.optional().describe('A SOQL condition that the records must meet.');

const root = z.strictObject({
  object: name.describe('API name of the object whose records the limit counts.'),
  where,
  limit: count.optional().describe('The most root records, oldest first. Default: all.'),
});

const child = z.strictObject({
  object: name.describe('API name of the object.'),
  via: z.array(name).min(1).optional().describe('Its lookups to a root or to other children.'),
  where,
});

const objectSettings = z.strictObject({
  fields: z.array(name).optional().describe('The fields to copy. Default: all that can be written.'),
  blank: z.array(name).optional().describe('Fields that are emptied instead of copied.'),
  constants: byName(name, z.string()).optional().describe('Fields that get one value in every row.'),
  mask: byName(name, z.enum(FIELD_MASKS))
    .optional()
    .describe('The kind of stand-in that a field gets, or "keep" for its real value.'),
  matchOn: z
    .array(name)
    .min(1)
    .optional()
    .describe("The fields by which the target's record is found when the record map has none."),
});

/** What a migration copies. A plan adds the keys that it shares with a step. */
export const selectionSchema = z
  .strictObject({
    root: root.optional().describe('The one root, in place of "roots".'),
    roots: z.array(root).min(1).optional().describe('Where the migration starts. Each has its own filter and limit.'),
    children: z
      .array(child)
      .optional()
      .describe('Objects whose records come along when they refer to a root or to another child.'),
    objects: z.record(name, objectSettings).optional(),
    mask: z
      .enum(MASK_LEVELS)
      .optional()
      .describe('Default: none into production, personal from production into another org, otherwise emails.'),
    maskEmails: z.boolean().optional().describe('In place of "mask": true is "emails", and false is "none".'),
    files: z.boolean().optional().describe("Brings the records' files and attachments."),
    fallbackOwner: name.optional().describe('Username of who replaces a missing or inactive owner. Default: you.'),
  })
  .refine((given) => !given.root !== !given.roots, 'needs either "root" or "roots"')
  .refine(({ mask, maskEmails }) => !mask || maskEmails === undefined, 'takes either "mask" or "maskEmails"');

export type Root = z.infer<typeof root>;
export type MigrationSelection = z.infer<typeof selectionSchema>;

export const rootsOf = (given: Pick<MigrationSelection, 'root' | 'roots'>): Root[] =>
  given.roots ?? (given.root ? [given.root] : []);

/** The same migration with other roots. One that has a single `root` keeps that form. */
export const withRoots = <T extends MigrationSelection>(migration: T, roots: Root[]): T => ({
  ...migration,
  ...(migration.roots ? { roots } : { root: roots[0] }),
});
