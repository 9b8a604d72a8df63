import type { Step } from '../../model/plan.js';
import { type Field, type ObjectDescribe, sameName } from '../../salesforce/describe.js';
import type { Shaping } from '../shaping/shaping.js';
import type { BadCell } from '../values/badCell.js';
import type { Example } from '../values/readings.js';
import type { Layout } from './layout.js';

/** The cell that sets a field to null. */
export const CLEAR = '#N/A';

/** Where one field's values come from. */
export type Binding = {
  /** The field of the step's object that gets the value: AccountId for a column Account.Name. */
  field: Field;
  /** How messages name it: the header as typed, or the field for a constant. */
  column: string;
  /** The text, before it is converted: a cleaned cell, a constant, or joined cells. */
  read: (cells: string[]) => string;
  /** The value names the parent by this field of it, not by Id. With `orQueue`, a name that no user has is a queue's. */
  lookup?: { object: ObjectDescribe; by: Field; orQueue?: boolean };
  /** The value is a key of rows in these steps of the plan. */
  fromSteps?: string[];
  /** The objects that an Id in this column may belong to. Absent where any might do. */
  idsOf?: Array<{ name: string; keyPrefix: string }>;
  /** Some rows have no use for this column, so a blank from `read` neither clears the field nor lacks a value. */
  conditional?: boolean;
  /** Throws if a row shows the mapping to be wrong in a way that the header could not. The table's profile calls it. */
  guard?: (cells: string[], line: number) => void;
  /** The places of the columns from which a formula or a table makes the value. */
  shapedFrom?: number[];
  /** The step states the value, for all its rows. */
  isConstant?: boolean;
  /** The value comes from the day or time of the run, so it says nothing of which row this is. */
  usesClock?: boolean;
  /** No cell is suspect. */
  isVerbatim?: boolean;
  /** Finds what is wrong with the cell only in the light of the row's others, or of its record's currency: null for a new record. */
  check?: (cells: string[], recordCurrency?: string | null) => BadCell | undefined;
  /** Given the currency signs in the column, throws or warns if they are not the org's. */
  checkCurrencies?(signs: Map<string, Example>): Promise<string[]>;
  /** The layout that this binding is a part of. */
  layout?: Layout;
  /** The filter, formulas and tables of its step. */
  shaping?: Shaping;
};

export type Destination = Pick<Binding, 'field' | 'lookup' | 'fromSteps'>;

/** The field whose type the cells have. */
export const valueField = (binding: Destination): Field => binding.lookup?.by ?? binding.field;

/** The column says which record the row is for. */
export const isKey = ({ field }: Destination, step: Step): boolean =>
  field.type === 'id' || (step.operation === 'upsert' && sameName(field.name, step.externalId ?? ''));

/** The column says which record the row, or one of its lookups, is for. */
export const namesRecord = (destination: Destination, step: Step): boolean =>
  destination.field.type === 'reference' ||
  isKey(destination, step) ||
  step.matchOn?.includes(destination.field.name) === true;

export const isVerbatimColumn = (column: string, { verbatim }: Step, layout?: Layout | null): boolean =>
  layout?.isLegacy === true ||
  (Array.isArray(verbatim) ? verbatim.some((name) => sameName(name.trim(), column)) : verbatim === true);
