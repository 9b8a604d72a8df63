import { reportedOutcomeOf } from '../../model/outcome.js';
import type { ResultCells } from '../../source/resultColumns.js';

/** A row of a corrected file, with its cells in the order of the run's columns. A workbook's cells are typed. */
export type Correction = { cells: string[]; result: ResultCells; isTyped: boolean };

/** By sf__Line. */
export type Corrections = Map<number, Correction>;

export const isSentAgain = (outcome: number): boolean =>
  reportedOutcomeOf(outcome) === 'failed' || reportedOutcomeOf(outcome) === 'unprocessed';
