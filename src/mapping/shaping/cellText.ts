import type { Step } from '../../model/plan.js';
import { shownText } from '../../source/typedCell.js';
import { CLEAR, isVerbatimColumn } from '../columns/binding.js';
import { BadCell, wrongType } from '../values/badCell.js';
import { cellReader, cleaner } from '../values/cleanCell.js';
import { SPREADSHEET_ERROR } from '../values/convert.js';
import { mayBeSuspect, suspicionOfText } from '../values/suspects.js';
import { messages } from './shapingMessages.js';

/** Reads a cell as a person sees it, and without the spaces around it, as the org would hold it. */
export function cellText(step: Step, header: string[], place: number): (cells: string[]) => string {
  const isVerbatim = isVerbatimColumn(header[place], step);
  const clean = cleaner(step, { isVerbatim, trims: true });
  return cellReader(place, (cell) => clean(shownText(cell)), step);
}

/** The same for a formula, whose result would hide what was wrong with the cell. */
export function checkedText(step: Step, header: string[], place: number): (cells: string[]) => string | BadCell {
  const read = cellText(step, header, place);
  const suspect = isVerbatimColumn(header[place], step) ? undefined : suspicionOfText();
  const spreadsheetError = wrongType('spreadsheetError');
  const notAvailable = new BadCell('FORMULA_ERROR', messages.getMessage('reason.notAvailable'));
  const faultIn = (text: string): BadCell | undefined => {
    if (text[0] !== '#') return mayBeSuspect(text) ? suspect?.(text) : undefined;
    return text === CLEAR ? notAvailable : SPREADSHEET_ERROR.test(text) ? spreadsheetError : undefined;
  };
  return (cells) => {
    const text = read(cells);
    return faultIn(text)?.about(text, header[place]) ?? text;
  };
}
