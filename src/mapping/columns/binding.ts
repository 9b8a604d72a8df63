import type { Field, ObjectDescribe } from '../../salesforce/describe.js';

/** The cell that sets a field to null. */
export const CLEAR = '#N/A';

/** Where one field's values come from. */
export type Binding = {
  /** The field of the step's object that gets the value: AccountId for a column Account.Name. */
  field: Field;
  /** How messages name it: the header as typed, or the field for a constant. */
  column: string;
  /** The raw text: a cell, a constant, or joined cells. */
  read(cells: string[]): string;
  /** The value names the parent by this field of it, not by Id. */
  lookup?: { object: ObjectDescribe; by: Field };
  /** The value is a key of rows in these steps of the plan. */
  fromSteps?: string[];
  /** The objects that an Id in this column may belong to. Absent where any might do. */
  idsOf?: Array<{ name: string; keyPrefix: string }>;
  /** Some rows have no use for this column, so a blank from `read` neither clears the field nor lacks a value. */
  conditional?: boolean;
  /** Throws if a row shows the mapping to be wrong in a way that the header could not. The format survey calls it. */
  guard?(cells: string[], line: number): void;
};

/** The field whose type the cells have. */
export const valueField = (binding: Binding): Field => binding.lookup?.by ?? binding.field;
