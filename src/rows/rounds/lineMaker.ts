import { Messages } from '@salesforce/core';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { type Field, isPolymorphic } from '../../salesforce/describe.js';
import { isValue } from '../../mapping/matchKey.js';
import { type KeptParent, keptParents } from '../references/keptParents.js';
import { findInOrg } from '../references/orgLookup.js';
import { hasUnsavedRows, type Resolver, resolverFor } from '../references/resolver.js';
import type { Column } from '../stepRows.js';
import { BadCell } from '../../mapping/values/badCell.js';
import { holdsFile } from './attachments.js';
import { isSelfLink, type Pass } from './pass.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

/** One column of a batch. */
export type Slot = {
  field: Field;
  /** As the batch's header spells it. */
  name: string;
  /** Set when the org resolves the lookup itself, so that the value is not an Id. */
  byExternalId?: Column['lookup'];
  sources: Array<{ column: Column; resolve?: Resolver; kept?: KeptParent; waitsAlways: boolean; waitsIfCut: boolean }>;
};

export type LineOptions = {
  /** Lookups whose parents must be known by Id. */
  needsId(field: Field): boolean;
  isPreview: boolean;
  /** The rows that lines will be made of. */
  isWanted: (row: number) => boolean;
  /** For a column that names files. */
  resolveFile?: Resolver;
};

const LONGEST_QUOTED_VALUE = 80;

/** Turns a row's cells into the values of one line of a batch. */
export class LineMaker {
  /** The last row had a lookup that was left for the second pass. */
  public leftUnlinked = false;

  /** For each slot, the column whose converted cell is all that it needs, which is so for most. */
  private readonly plainColumns: Array<Column | undefined>;

  private constructor(public readonly slots: Slot[]) {
    this.plainColumns = slots.map(({ sources: [{ column, resolve, waitsAlways, waitsIfCut }, ...others] }) =>
      resolve || waitsAlways || waitsIfCut || others.length > 0 ? undefined : column,
    );
  }

  /** Looks up whatever the org cannot resolve itself. */
  public static async of(pass: Pass, org: ConnectedOrg, options: LineOptions): Promise<LineMaker> {
    const { rows } = pass;
    const mayWait = !pass.isLinking && !options.isPreview;
    const slots = [...Map.groupBy(pass.columns, ({ field }) => field.name).values()].map((columns): Slot => {
      const [{ field, lookup }] = columns;
      const sources = columns.map((column) => ({
        column,
        resolve: holdsFile(field) ? options.resolveFile : undefined,
        waitsAlways: mayWait && column.isDeferred === true,
        waitsIfCut: mayWait && isSelfLink(rows, column),
      }));
      if (!lookup || columns.length > 1 || options.needsId(field) || !orgCanResolve(columns[0]))
        return { field, name: field.name, sources };
      const type = isPolymorphic(field) ? `${lookup.object.name}:` : '';
      return { field, name: `${type}${field.relationshipName}.${lookup.by.name}`, byExternalId: lookup, sources };
    });

    const toResolve = slots
      .flatMap((slot) => (slot.byExternalId ? [] : slot.sources))
      .filter(({ column, waitsAlways }) => !waitsAlways && (column.lookup || column.parents.length > 0));
    const lookups = toResolve
      .filter(({ column }) => column.lookup)
      .map(({ column }) => ({ column, values: new Set<string>() }));
    const collect = (cells: string[], row: number): void => {
      for (const { column, values } of lookups) {
        const value = column.valueOf(cells, row);
        if (isValue(value)) values.add(value);
      }
    };
    if (lookups.length > 0) await rows.file.scan(collect, options.isWanted);
    for (const source of toResolve) {
      const { column } = source;
      const values = lookups.find((each) => each.column === column)?.values;
      const inOrg = column.lookup && values && (await findInOrg(org, rows.object, column.field, column.lookup, values));
      source.resolve = await resolverFor(column, inOrg, options.isPreview);
      source.kept = inOrg && (await keptParents(org, rows, column, inOrg, options.isWanted));
    }
    return new LineMaker(slots);
  }

  /** The line's values, or the error that fails the row. */
  public valuesOf(cells: string[], row: number, line: number, isCut: boolean): string[] | string {
    const values = new Array<string>(this.slots.length);
    this.leftUnlinked = false;
    for (let place = 0; place < values.length; place++) {
      const plain = this.plainColumns[place];
      if (plain) {
        const value = plain.valueOf(cells, row);
        if (typeof value !== 'string') return describe(value, plain, cells, line);
        values[place] = value;
        continue;
      }
      let chosen = '';
      for (const { column, resolve, kept, waitsAlways, waitsIfCut } of this.slots[place].sources) {
        let value = column.valueOf(cells, row);
        if ((waitsAlways || (waitsIfCut && isCut)) && isValue(value)) [value, this.leftUnlinked] = ['', true];
        if (resolve && isValue(value)) value = kept?.(value, cells, row) ?? resolve(value);
        if (isValue(chosen) && isValue(value) && value !== chosen)
          value = new BadCell('INVALID_FIELD', messages.getMessage('row.twoParents', [column.field.name]));
        if (typeof value !== 'string') return describe(value, column, cells, line);
        if (chosen === '' || isValue(value)) chosen = value;
      }
      values[place] = chosen;
    }
    return values;
  }
}

/** A column of external Ids cannot clear its lookup, nor say that a parent is missing because its own row failed. */
const orgCanResolve = ({ lookup, field, clears, parents }: Column): boolean =>
  lookup?.by.externalId === true &&
  field.relationshipName !== null &&
  !clears &&
  !parents.some(({ rows }) => hasUnsavedRows(rows));

function describe({ code, reason }: BadCell, column: Column, cells: string[], line: number): string {
  const raw = column.read(cells);
  const value = raw.length > LONGEST_QUOTED_VALUE ? `${raw.slice(0, LONGEST_QUOTED_VALUE).toWellFormed()}...` : raw;
  return `${code}:${messages.getMessage('row.badCell', [line, column.column, value, reason])}`;
}
