import { Messages } from '@salesforce/core';
import { type Binding, isVerbatimColumn } from '../mapping/columns/binding.js';
import { isMatchedOn } from '../mapping/columns/matchOn.js';
import { isValue, matchKeyFor } from '../mapping/matchKey.js';
import type { BadCell, Converter } from '../mapping/values/badCell.js';
import { cleaner } from '../mapping/values/cleanCell.js';
import { converterFor } from '../mapping/values/convert.js';
import { withRowCurrency } from '../mapping/values/rowCurrency.js';
import { shortIfId } from '../model/ids.js';
import { FILTERED } from '../model/outcome.js';
import type { Step } from '../model/plan.js';
import { type Field, fieldNamed, type ObjectDescribe, sameName } from '../salesforce/describe.js';
import { shownText } from '../source/typedCell.js';
import type { OutcomeStore } from '../store/outcomeStore.js';
import type { RowFile } from '../store/rowFile.js';
import type { StoredRows } from '../store/runRecord.js';
import { sharedKeyOf } from './current/recordKeys.js';
import { KeyIndex } from './keyIndex.js';
import { profileOf, type StepProfile } from './readStep.js';
import type { Resolver } from './references/resolver.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

/** Something that rows can be found by. `of` gives '' for a row that has no such key. */
export type RowKey = { of(cells: string[]): string; match(value: string): string };

export type Column = Binding & {
  valueOf: (cells: string[], row: number) => string | BadCell;
  /** Reads a cell with no regard to the row's others. */
  convert?: Converter;
  /** Some row clears this lookup. */
  clears?: boolean;
  /** The steps of the plan, this one included, whose rows the column may name. */
  parents: Array<{ rows: StepRows; key: RowKey }>;
  /** In a dry run, adds what the steps so far would have done to the parents that the org has. */
  amendMatches?: (
    lookup: NonNullable<Binding['lookup']>,
    inOrg: (value: string) => string[],
  ) => Promise<(value: string) => string[]>;
  /** It closes a circle of steps, so a second pass fills it in. */
  isDeferred?: boolean;
  /** Its field is among the step's `matchOn`. */
  isMatchedOn?: boolean;
  /** It has so many suspect cells that they are likely to be the org's own values. */
  maySuspect?: boolean;
  /** Some of its cells are #N/A, in a step that changes records. */
  mayErase?: boolean;
  /** It has stand-ins, so what the org holds in its field may be a real value, which nothing may show. */
  isMasked?: boolean;
};

/** A step whose source has been read: its rows, how its columns are read, and each row's outcome so far. */
export class StepRows {
  public readonly columns: Column[];
  public readonly header: string[];
  /** The column that says which record a row changes. An insert has none. */
  public readonly identity?: Column;
  /** For each field of `matchOn`, its columns. The identity is then an Id that each round looks up. */
  public readonly match?: Column[][];
  /** Its amounts name their currencies, in an org that has several. */
  public readonly hasCurrencies: boolean;
  /** Its filter, formulas and tables, if it has any. */
  public readonly shaping: Binding['shaping'];
  /** The sheet of a workbook that the rows came from. */
  public readonly sheet: StepProfile['sheet'];
  /** The plan's `key`, by which other rows name these. */
  public readonly sourceKey?: RowKey;
  /** The steps whose records must be in the org first. */
  public waitsFor: StepRows[] = [];
  /** The steps that the plan lists after this one. */
  public laterSteps: StepRows[] = [];
  /** Why a row that the org has saved still counts as failed. */
  public shortfallOf?: (row: number) => string | undefined;
  /** It had saved no record when this process opened it. */
  public readonly isFresh: boolean;
  /** Key fields in which no value repeats. */
  public distinct: string[];

  private readonly fieldKeys = new Map<Column, RowKey>();
  private readonly indexes = new Map<RowKey, KeyIndex>();

  public constructor(
    public readonly index: number,
    public readonly step: Step,
    public readonly object: ObjectDescribe,
    parts: { bindings: Binding[]; stored: StoredRows },
    public readonly file: RowFile,
    public readonly outcomes: OutcomeStore,
  ) {
    const { formats, plain, clearing, distinct, hasCurrencySigns, layout, toCompare, sheet } = profileOf(parts.stored);
    this.distinct = distinct;
    this.isFresh = outcomes.tally.withRecord === 0;
    this.sheet = sheet;
    this.shaping = parts.bindings[0]?.shaping;
    this.header = parts.stored.header;
    const bindings = hasCurrencySigns ? withRowCurrency(parts.bindings, step, object) : parts.bindings;
    this.hasCurrencies = bindings !== parts.bindings;
    // The profile has not seen the rows that a filter leaves out, nor a currency that an amount names.
    const plainColumns = new Set(step.filter || this.hasCurrencies ? [] : plain);
    this.columns = bindings.map((binding) => {
      const convert = converterFor(binding, step, formats);
      const isPlain = plainColumns.has(binding.column) && !binding.check && !binding.shapedFrom;
      const [{ read }, blank] = [binding, convert('')];
      return {
        ...binding,
        valueOf: isPlain
          ? (cells) => read(cells) || blank
          : (cells) => binding.check?.(cells) ?? convert(binding.read(cells)),
        convert,
        clears: clearing.includes(binding.column),
        parents: [],
        isMatchedOn: isMatchedOn(binding.field, step),
        maySuspect: toCompare?.suspects.includes(binding.column),
        mayErase: toCompare?.clears.includes(binding.column),
      };
    });
    if (step.matchOn && bindings.length > 0) {
      this.match = step.matchOn.map((name) => this.columns.filter(({ field }) => field.name === name));
      const field = fieldNamed(object, 'Id') as Field;
      this.columns.push({ field, column: 'Id', read: () => '', valueOf: () => '', parents: [] });
    }
    if (step.operation !== 'insert')
      this.identity = this.columns.find(({ field }) => sameName(field.name, step.externalId ?? 'Id'));
    if (step.key) this.sourceKey = sourceKeyIn(this.header, step, layout);
  }

  public get count(): number {
    return this.file.count;
  }

  /** The step's filter does not leave the row out. */
  public readonly isKept = (row: number): boolean => this.outcomes.byRow[row] !== FILTERED;

  /** The column that holds the field's own values, and so is no lookup by another field. */
  public columnOf({ name }: Field): Column | undefined {
    return this.columns.find(({ field, lookup }) => field.name === name && !lookup);
  }

  /** Rows by their value for `field`, if the step loads it. */
  public keyOn(field: Field): RowKey | undefined {
    const column = this.columnOf(field);
    if (column && !this.fieldKeys.has(column)) {
      // An upsert minds the case of a key that is not unique. Any other field is searched by a query, which does not.
      const isKey = field.externalId || column === this.identity;
      const match = isKey ? matchKeyFor(field) : matchKeyFor(field, !field.caseSensitive);
      const of = (cells: string[]): string => {
        const value = column.valueOf(cells, -1);
        return isValue(value) ? match(value) : '';
      };
      this.fieldKeys.set(column, { of, match });
    }
    return column && this.fieldKeys.get(column);
  }

  /** For each column, 1 + the previous row with each row's value; or undefined where no value repeats. */
  public async repeatsOf(
    columns: Column[],
    keyParents?: Map<Column, Resolver>,
  ): Promise<Array<Uint32Array | undefined>> {
    const doubtful = columns.filter(({ field }) => !this.distinct.includes(field.name));
    const keyOf = (column: Column): RowKey =>
      this.match && column === this.identity
        ? sharedKeyOf(this.match, keyParents)
        : (this.keyOn(column.field) as RowKey);
    const indexes = await this.buildIndexes(doubtful.map(keyOf));
    return columns.map((column) => indexes[doubtful.indexOf(column)]?.earlier);
  }

  /** Indexes the rows that the filter keeps, or else the others, by each of `keys` in one pass. */
  private async buildIndexes(keys: RowKey[], isFiltered = false): Promise<KeyIndex[]> {
    const indexes = keys.map((key) => new KeyIndex(this.count, (row) => key.of(this.file.at(row).cells)));
    if (keys.length === 0) return indexes;
    await this.file.scan(
      (cells, row) => {
        for (let place = 0; place < keys.length; place++) {
          const value = keys[place].of(cells);
          if (value !== '') indexes[place].add(value, row);
        }
      },
      (row) => this.isKept(row) !== isFiltered,
    );
    return indexes;
  }

  /** The rows that the filter leaves out, which no other index has. */
  public async filteredBy(key: RowKey): Promise<KeyIndex | undefined> {
    return this.step.filter ? (await this.buildIndexes([key], true))[0] : undefined;
  }

  /** An index that is kept, for the rows that name these. */
  public async indexBy(key: RowKey): Promise<KeyIndex> {
    if (!this.indexes.has(key)) this.indexes.set(key, (await this.buildIndexes([key]))[0]);
    return this.indexes.get(key) as KeyIndex;
  }
}

function sourceKeyIn(header: string[], step: Step, layout: StepProfile['layout']): RowKey {
  const column = header.findIndex((name) => sameName(name, step.key as string));
  if (column < 0) throw messages.createError('error.noKeyColumn', [step.name, step.key, header.join(', ')]);
  // Only Ids have a second spelling. Any other key of that length must keep its last three characters.
  const holdsIds = /^(sf__)?id$/i.test(header[column]);
  const match = (value: string): string => (holdsIds ? shortIfId(value.trim()) : value.trim());
  const clean = cleaner(step, { isVerbatim: isVerbatimColumn(header[column], step, layout), trims: true });
  return { of: (cells) => match(clean(shownText(cells[column]))), match };
}
