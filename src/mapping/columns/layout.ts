import type { ColumnFormats } from '../values/formats.js';

/** One field, and the columns or the constant that fill it. All names are the org's API names. */
export type Fill = {
  column: string;
  field: string;
  /** Places in the header. A constant has none. */
  places: number[];
  constant?: string;
  lookup?: { object: string; by: string; orQueue?: boolean };
  fromSteps?: string[];
  /** The step's formula for `column` gives the value. */
  isFormula?: boolean;
  objectFrom?: ObjectFrom;
};

/** The column at `place` names each row's parent's object. `lookups` are the objects that it names, with their field `by`. */
export type ObjectFrom = { place: number; by: string; lookups: Array<{ object: string; by: string }> };

/** The one instant that NOW() is for a run, and the time zone in which TODAY() is its day. */
export type Clock = { now: string; zone: string };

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
  clock?: Clock;
  /** The separator or the date order of the texts that formulas read, by `Reader.key`. */
  formats?: Record<string, string>;
  /** Set once rows are corrected: the formats that these columns keep, whatever the step or their cells now say. */
  keptFormats?: ColumnFormats;
  /** The user who gets the rows of these owners, by `ownerColumnKey`. */
  fallbackOwner?: { id: string; replaces: Record<string, string[]> };
  /** An org wrote the file. */
  isExport?: boolean;
  /** The run was admitted by 0.1.0, and its cells are read by that version's rules to the end. */
  isLegacy?: boolean;
};
