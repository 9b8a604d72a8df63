import { reportedOutcomeOf } from '../../model/outcome.js';
import type { ResultCells } from '../../source/resultColumns.js';

/** A changed cell, as its file has it. With `isUndone` the first value is back, as after a spreadsheet's change. */
export type Edit = { text: string; isUndone: boolean };

/** A row of a corrected file, with its cells and their edits in the order of the run's columns. A workbook's cells are typed. */
export type Correction = { cells: string[]; edits: Array<Edit | undefined>; result: ResultCells; isTyped: boolean };

/** By sf__Line. */
export type Corrections = Map<number, Correction>;

export const isSentAgain = (outcome: number): boolean =>
  reportedOutcomeOf(outcome) === 'failed' || reportedOutcomeOf(outcome) === 'unprocessed';
