import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { Slot } from './lineMaker.js';
import type { Pass } from './pass.js';
import type { RoundOutcomes } from './roundOutcomes.js';
import type { Selection } from './roundPicker.js';

/** One line of a batch, on its way through a round's stages. */
export type Line = {
  /** The first row that it carries, with its cells and its place in the user's file. */
  row: number;
  cells: string[];
  fileLine: number;
  /** One for each slot. */
  values: string[];
  /** All its rows, for a record that the file names more than once. */
  carried?: number[];
  /** It goes without some lookups, which the second pass fills in. */
  isUnlinked: boolean;
};

/** Takes a round's lines, and fills in, fails or settles some. */
export type RoundStage = {
  /** Lines come in file order. False takes the line out of the round, and its rows must then have an outcome. */
  take(line: Line): boolean;
};

/** What a stage is made from. It may read the rows and ask the org before the first line comes. */
export type RoundScope = {
  pass: Pass;
  org: ConnectedOrg;
  selection: Selection;
  slots: Slot[];
  outcomes: RoundOutcomes;
  /** A line starts at this row. */
  isFirst: (row: number) => boolean;
};
