import { z } from 'zod';
import { APIS, type BULK_APIS, DATE_FORMATS, DECIMAL_SEPARATORS, DELIMITERS, OPERATIONS } from './choices.js';
import { type Dataset, datasetSchema } from './dataset.js';
import { selectionSchema } from './migration.js';
import { byName, count, name } from './planValues.js';

const names = z.union([name, z.array(name).min(1)]);

const columnDetails = z.strictObject({
  field: names
    .optional()
    .describe("The field, lookup or fields to fill. Default: the mapping file's, or the column's name."),
  from: names.optional().describe('The step, or steps, whose "key" column holds these values.'),
  values: z
    .union([byName(z.string(), z.string()), name])
    .optional()
    .describe('What each value becomes: a table, or a two-column file with a header, relative to the plan.'),
  default: z.string().optional().describe('Fills a blank cell.'),
  otherwise: z.string().optional().describe('What a value becomes that "values" lacks. Default: its row fails.'),
  keepOthers: z.boolean().optional().describe('A value that "values" lacks stays as it is.'),
  objectFrom: name.optional().describe("For a lookup to several objects: the column that names each row's object."),
});

const columnTarget = z.union([
  name.describe('A field, or a lookup such as Account.Name.'),
  z.array(name).min(1).describe('Several fields that all get this column.'),
  z.null().describe('Skip the column.'),
  columnDetails,
]);

export const stepSchema = z.strictObject({
  todo: z.array(name).optional().describe('What is left to settle. The plan does not run until this is removed.'),
  name: name.optional().describe('Names the step and its result files. Default: the object.'),
  object: name.describe('API name of the object.'),
  file: name.optional().describe('The file with the rows, relative to the plan.'),
  sheet: name.optional().describe('The sheet of a workbook. Needed only when several visible sheets hold data.'),
  where: name.optional().describe("In place of a file: a SOQL condition that picks the org's own records."),
  operation: z
    .enum(OPERATIONS)
    .optional()
    .describe('Default: upsert with externalId or matchOn, update with where, otherwise insert.'),
  externalId: name.optional().describe('The field that an upsert matches on.'),
  matchOn: z.array(name).min(1).optional().describe("The fields by which each row's record is found."),
  idColumn: name.optional().describe('The column with the Ids to update or delete.'),
  key: name.optional().describe('The column by which other rows of the plan name these rows.'),

  columns: byName(z.string(), columnTarget).optional().describe('Where columns go that do not match by name or label.'),
  constants: byName(name, z.string()).optional().describe('Fields that get one value in every row.'),
  formulas: byName(name, name).optional().describe("Fields that get a formula's result, in Salesforce's syntax."),
  filter: name.optional().describe('A formula. Rows for which it is false are skipped.'),
  mapping: name.optional().describe('A Data Loader .sdl file, relative to the plan.'),

  encoding: name.optional().describe('Default: UTF-8, or what a byte-order mark says.'),
  delimiter: z.enum(DELIMITERS).optional(),
  dateFormat: z.enum(DATE_FORMATS).optional().describe('The order of day, month and year.'),
  timeZone: name.optional().describe('The zone of times that name none, such as Europe/Berlin.'),
  decimalSeparator: z.enum(DECIMAL_SEPARATORS).optional(),
  nullTokens: z.array(name).optional().describe('Cells that stand for a blank, such as NULL.'),
  verbatim: z
    .union([z.boolean(), z.array(name)])
    .optional()
    .describe('Takes the text of all columns, or of these, as it is, however suspect.'),
  repeats: z
    .enum(['skip', 'allow'])
    .optional()
    .describe('What to do with rows that earlier runs have inserted. Default: stop.'),
  blankClears: z.boolean().optional().describe('A blank cell clears the field instead of leaving it alone.'),
  fallbackOwner: name.optional().describe('Username of who replaces a missing or inactive owner.'),
  skipUnchanged: z.boolean().optional().describe('Sends only the rows that would change their record.'),
  undo: z.boolean().optional().describe('Keeps the old values, so that the run can be undone. Default: true.'),
  maxFailures: z
    .int()
    .nonnegative()
    .optional()
    .describe("Stops the run once more of the step's rows than this have failed."),
  allowDuplicates: z.boolean().optional().describe('Saves the rows that a duplicate rule only alerts on.'),

  api: z.enum(APIS).optional().describe('Default: rest for up to 200 rows where that is safe, otherwise bulk1.'),
  serial: z.boolean().optional().describe('File order, one batch at a time.'),
  batchSize: count.max(10_000).optional().describe('The most rows in a batch.'),
  maxParallel: count.optional().describe('The most batches in the org at once.'),
  maxBatches: count.optional().describe('The most batches that the step may send.'),
  lockOn: z
    .array(name)
    .optional()
    .describe('Columns, or paths such as AccountId.ParentId, whose values are locked too.'),
  assignmentRule: name.optional().describe('Id or name of a Case or Lead assignment rule.'),
});

const migrationSchema = selectionSchema.safeExtend({
  undo: stepSchema.shape.undo,
  maxFailures: stepSchema.shape.maxFailures.describe('Stops the run once more rows than this have failed.'),
  tuning: stepSchema
    .pick({ api: true, serial: true, batchSize: true, maxParallel: true, maxBatches: true, allowDuplicates: true })
    .optional(),
});

export const planSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1).default(1),
    dataset: datasetSchema.optional().describe('The steps are a dataset: loading it again updates what it has made.'),
    steps: z.array(stepSchema).min(1).optional().describe('Files to load.'),
    migration: migrationSchema.optional().describe('Records to copy from the org given by --source-org.'),
  })
  .refine(({ steps, migration }) => !steps !== !migration, 'needs either "steps" or "migration"')
  .refine(({ dataset, migration }) => !dataset || !migration, 'takes either "dataset" or "migration"');

/** For editors: it ships in `schemas/`, and `plan` writes it beside each plan. */
export const planJsonSchema = (): object => z.toJSONSchema(planSchema, { io: 'input', target: 'draft-7' });

/** No plan can name an undelete: only an undo has one. */
export type Operation = (typeof OPERATIONS)[number] | 'undelete';
export type Api = (typeof APIS)[number];
export type BulkApiName = (typeof BULK_APIS)[number];

export type ColumnDetails = z.infer<typeof columnDetails>;

/** A step as its author wrote it. */
export type WrittenStep = Omit<z.infer<typeof stepSchema>, 'operation'> & {
  operation?: Operation;
  /** From --encoding. It holds for many files, so unlike `encoding` it is passed over for one that is valid UTF-8. */
  assumedEncoding?: string;
};

/** A written step that has a file. */
export type StepDraft = WrittenStep & { file: string };

/** A step with its defaults filled in and its paths made absolute. With `where`, its `file` only names its rows. */
export type Step = StepDraft & {
  /** Its rows came from a script, and `file` only names them. */
  isFromScript?: boolean;
  name: string;
  operation: Operation;
};

export type Migration = z.infer<typeof migrationSchema>;

export type Plan = {
  /** A migration has none until its run has read the source org. */
  steps: Step[];
  migration?: Migration;
  /** A run has steps of its own making, and keeps here those that were written. */
  dataset?: Dataset & { steps?: Step[] };
  /** For all steps together. */
  maxFailures?: number;
};

export const isDelete = (operation: Operation): boolean => operation === 'delete' || operation === 'hardDelete';
