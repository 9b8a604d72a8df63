import { z } from 'zod';
import type { Conversion } from '../conversion.js';
import { knownKeys } from '../knownKeys.js';

const [flag, text, list, texts] = [z.boolean(), z.string(), z.array(z.unknown()), z.array(z.string())];

export const scriptKeys = z.object({
  objects: list,
  objectSets: list,
  excludedObjects: texts,
  useSeparatedCSVFiles: flag,
  concurrencyMode: text.toLowerCase().pipe(z.enum(['serial', 'parallel'])),
  csvUseEuropeanDateFormat: flag,
  csvInsertNulls: flag,
  csvFileDelimiter: text,
  csvReadFileDelimiter: text,
  csvFileEncoding: text,
});

export const setKeys = z.object({ objects: list });

export const objectKeys = z.object({
  query: text,
  operation: z.union([text, z.int()]),
  externalId: text,
  master: flag,
  excluded: flag,
  excludedFields: texts,
  deleteOldData: flag,
  deleteQuery: text,
  updateWithMockData: flag,
  mockFields: list,
  useFieldMapping: flag,
  fieldMapping: list,
  useValuesMapping: flag,
});

export const mockKeys = z.object({
  name: text,
  pattern: text,
  excludeNames: texts,
  includedRegex: text,
  excludedRegex: text,
});

export const mappingKeys = z.object({ sourceField: text, targetField: text, targetObject: text });

/** Keys that change what is written, and have no counterpart, each with the message that says what to do instead. */
const REFUSED = new Map(
  Object.entries({
    deletes: ['deleteFromSource', 'deleteByHierarchy', 'hardDelete'],
    filter: ['sourceRecordsFilter', 'targetRecordsFilter'],
    existing: ['skipExistingRecords', 'excludedFromUpdateFields'],
    dryRun: ['simulationMode', 'validateCSVFilesOnly'],
    allOrNone: ['allOrNone'],
    truncation: ['allowFieldTruncation'],
    order: ['keepObjectOrderWhileExecute'],
    oldValuesMapping: ['useCSVValuesMapping'],
    noCounterpart: ['useQueryAll', 'useSourceCSVFile'],
  }).flatMap(([reason, keys]) => keys.map((key) => [key, reason])),
);

const COMMENTS = /^(?:\$schema|\$comment.*|name|allRecords)$/;

/** They tune SFDMU itself or the files that it writes. `orgs` holds logins, and is never looked into. */
const DROPPED =
  /^(?:orgs|apiVersion|locale|createTargetCSVFiles|excludeIdsFromCSVFiles|importCSVFilesAsIs|queryBulkApiThreshold|csv(?:Write\w+|UseUtf8Bom|AlwaysQuoted)|(?:bulk|parallel|polling|promptOn|alwaysUse)\w+|\w+(?:BatchSize|Cache))$/;

const isOff = (value: unknown): boolean => !value || (Array.isArray(value) && value.length === 0);

/** Reads the parts of one export.json, and keeps the names of the keys that it drops. */
export class KeyReader {
  public readonly dropped: string[] = [];

  public constructor(private readonly conversion: Conversion) {}

  /** Of a part that `isIdle`, only the spelling is checked. */
  public read<Schema extends z.ZodObject>(
    schema: Schema,
    json: unknown,
    place: string,
    isIdle = false,
  ): Partial<z.output<Schema>> {
    const others = (key: string, value: unknown, here: string): boolean => {
      const reason = key.endsWith('Addons') ? 'addons' : REFUSED.get(key);
      if (reason && !isOff(value) && !isIdle) this.conversion.refuse(here, reason);
      if (DROPPED.test(key)) this.dropped.push(key);
      return reason !== undefined || DROPPED.test(key) || COMMENTS.test(key);
    };
    return knownKeys(schema, json, { place, names: [...REFUSED.keys()], others }, this.conversion);
  }
}
