import { lookupNamed } from '../mapping/columns/matchColumn.js';
import type { Layouts } from '../migration/layout.js';
import type { HeldRecords } from '../migration/orgs.js';
import { MATCHED_OBJECTS } from '../migration/template.js';
import { type ObjectDescribe, type ObjectSummary, OrgSchema, sameName } from '../salesforce/describe.js';
import type { Subset } from '../store/subset.js';
import { type DatasetTable, standIn } from './openTables.js';
import { setupRowIn } from './recordIds.js';

/** A dataset's objects, with the fields that its files have columns for. */
export class DatasetSchema extends OrgSchema {
  public constructor(
    private readonly tables: DatasetTable[],
    private readonly target: OrgSchema,
  ) {
    super(target.client);
  }

  public override async objects(): Promise<ObjectSummary[]> {
    return Promise.resolve(this.tables.map(({ object }) => object));
  }

  public override async find(name: string): Promise<ObjectDescribe | undefined> {
    if (!MATCHED_OBJECTS.includes(name)) return this.tables.find(({ object }) => sameName(object.name, name))?.object;
    const own = await this.target.find(name);
    // The dataset may have person accounts where the target has none.
    return name === 'RecordType' && own ? { ...own, fields: [...own.fields, standIn(own, 'IsPersonType')] } : own;
  }

  public override async describe(name: string): Promise<ObjectDescribe> {
    return (await this.find(name)) ?? { ...(await this.target.describe(name)), fields: [] };
  }
}

/** Answers what a migration asks its source once it has read it: fields of records, and of their parents, by Id. */
export function fetcherOf(subset: Subset, layouts: () => Layouts): HeldRecords['fetch'] {
  const valueAt = (id: string, [name, ...rest]: string[]): string => {
    const layout = layouts().known.get(subset.find(id)?.object ?? '');
    if (!layout) return name === 'Id' ? id : (setupRowIn(id)?.[name] ?? '');
    const lookup = lookupNamed(layout.source, name);
    const [row] = subset.rows('id = ?', id);
    const cell =
      (row as typeof row | undefined)?.cells[layout.read.indexOf(rest.length > 0 && lookup ? lookup.name : name)] ?? '';
    return rest.length > 0 && cell !== '' ? valueAt(cell, rest) : cell;
  };
  return async ({ object, fields }, ids, onRecord) => {
    const paths = fields.map((field) => field.split('.'));
    // A record type that is given by the target's own Id has no name to be looked for.
    const isKnown = (id: string): boolean => object !== 'RecordType' || setupRowIn(id) !== undefined;
    for (const id of ids) if (isKnown(id)) onRecord(paths.map((path) => valueAt(id, path)));
    return Promise.resolve();
  };
}
