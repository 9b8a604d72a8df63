import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { lookupNamed } from '../../mapping/columns/matchColumn.js';
import { objectsOf } from '../../mapping/columns/resolveTarget.js';
import { quoted } from '../../model/quoted.js';
import { type Field, fieldNamed, isPolymorphic, type ObjectDescribe, sameName } from '../../salesforce/describe.js';
import { type Conversion, stepName } from '../conversion.js';
import { knownKeys } from '../knownKeys.js';
import { isRecord, readJson } from '../readJson.js';

/** The column of each row's reference, spelled as a lookup spells it: @AccountRef1. No field can have this name. */
export const REFERENCE = '@referenceId';

const partKeys = z.object({
  sobject: z.string(),
  files: z.array(z.union([z.string(), z.object({ file: z.string() }).transform(({ file }) => file)])),
  saveRefs: z.boolean(),
  resolveRefs: z.boolean(),
});
const fileKeys = z.object({ records: z.array(z.unknown()), totalSize: z.unknown(), done: z.literal(true) });
const attributeKeys = z.object({ type: z.string(), referenceId: z.string(), url: z.string() });

/** The records of one object in one file, with nothing nested. */
export type FlatTable = { name: string; file: string; object: ObjectDescribe; rows: Array<Record<string, unknown>> };

/** What a list of records takes from around it: its object, and the lookup to the record that holds it. */
type Nesting = { file: string; place: string; object?: string; parent?: Record<string, string> };

/** A float would round a long number. */
const keepDigits = (_: string, value: unknown, context?: { source: string }): unknown =>
  typeof value === 'number' && context
    ? (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(context.source)
    : value;

/** As in Lead:Who, where only the parent's attributes say which object it is. */
function pathTo(lookup: Field, parent: unknown): string {
  const type = isRecord(parent) && isRecord(parent.attributes) ? String(parent.attributes.type) : '';
  const isTold = isPolymorphic(lookup) && objectsOf(lookup).some((name) => sameName(name, type));
  return `${isTold ? `${type}:` : ''}${lookup.relationshipName}`;
}

/** Takes the files of a tree import apart into tables. */
export class TreeReader {
  public readonly tables: FlatTable[] = [];
  public readonly tableOf = new Map<string, FlatTable>();

  public constructor(private readonly conversion: Conversion) {}

  public async readPlan(parts: unknown[]): Promise<void> {
    for (const [index, part] of parts.entries()) {
      const place = `[${index}]`;
      const { sobject, files } = knownKeys(partKeys, part, { place }, this.conversion);
      if (!files) this.conversion.refuse(place, 'lacks', 'files');
      for (const file of files ?? []) await this.readFile(resolve(dirname(this.conversion.path), file), sobject);
    }
  }

  public async readFile(file: string, object?: string): Promise<void> {
    const place = basename(file);
    await this.conversion.attempt(place, async () =>
      this.readList(await readJson(file, keepDigits), { file, place, object }),
    );
  }

  private async readList(json: unknown, nesting: Nesting): Promise<void> {
    const { records } = knownKeys(fileKeys, json, nesting, this.conversion);
    if (!records) this.conversion.refuse(nesting.place, 'lacks', 'records');
    for (const [index, record] of (records ?? []).entries())
      await this.readRecord(record, { ...nesting, place: `${nesting.place}.records[${index}]` });
  }

  private async readRecord(record: unknown, { file, place, parent, object: around }: Nesting): Promise<void> {
    const { conversion } = this;
    if (!isRecord(record)) return conversion.refuse(place, 'notAnObject');
    const { attributes = {}, ...values } = record;
    const { type = around, referenceId } = knownKeys(
      attributeKeys,
      attributes,
      { place: `${place}.attributes` },
      conversion,
    );
    if (!type) return conversion.refuse(place, 'lacks', 'attributes.type');
    const table = await this.tableFor(file, type);
    const { object } = table;
    const reference = `@${referenceId ?? `${table.name} ${table.rows.length + 1}`}`;
    if (this.tableOf.has(reference)) conversion.refuse(place, 'repeatedReference', quoted(reference));
    this.tableOf.set(reference, table);

    const row: Record<string, unknown> = { [REFERENCE]: reference };
    table.rows.push(row);
    for (const [key, value] of Object.entries(values)) {
      const children = object.childRelationships.find(({ relationshipName }) => sameName(relationshipName ?? '', key));
      const lookup = lookupNamed(object, key);
      const name = fieldNamed(object, key)?.name ?? (lookup && pathTo(lookup, value));
      if (name && !Object.hasOwn(row, name)) row[name] = value;
      else if (name) conversion.refuse(`${place}.${key}`, 'repeatedField');
      else if (!children) conversion.refuse(`${basename(file)}, ${key}`, 'treeField', object.name);
      else if (value !== null) {
        const nesting = { file, place: `${place}.${key}`, object: children.childSObject };
        await this.readList(value, { ...nesting, parent: { [children.field]: reference } });
      }
    }
    Object.assign(row, parent);
  }

  private async tableFor(file: string, type: string): Promise<FlatTable> {
    const object = await this.conversion.given.org.schema.describe(type);
    const found = this.tables.find((table) => table.file === file && table.object.name === object.name);
    if (found) return found;
    const table = { name: stepName(object.name, this.tables), file, object, rows: [] };
    this.tables.push(table);
    return table;
  }
}
