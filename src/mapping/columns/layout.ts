/** One field, and the columns or the constant that fill it. All names are the org's API names. */
export type Fill = {
  column: string;
  field: string;
  /** Places in the header. A constant has none. */
  places: number[];
  constant?: string;
  lookup?: { object: string; by: string; orQueue?: boolean };
  fromSteps?: string[];
};

/**
 * Which column goes where. A run stores it, so that a field that is added or relabelled later moves no column. It says
 * nothing of lengths and picklist values, which a retry must see afresh.
 */
export type Layout = {
  /** The places of the columns with the records' own Ids. */
  ids: number[];
  /** The place of IsPersonAccount, or -1. */
  personFlag: number;
  fills: Fill[];
  /** An org wrote the file. */
  isExport?: boolean;
  /** The run was admitted by 0.1.0, and its cells are read by that version's rules to the end. */
  isLegacy?: boolean;
};
