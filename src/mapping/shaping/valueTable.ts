import { NUMBER_TYPES } from '../../model/decimals.js';
import type { ColumnDetails, Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { asSeen } from '../../model/text.js';
import { hasDetails } from '../../plan/planFile.js';
import { EXACT, textFor } from '../../source/typedCell.js';
import { type Binding, CLEAR } from '../columns/binding.js';
import { BadCell } from '../values/badCell.js';
import { SPREADSHEET_ERROR } from '../values/convert.js';
import { PLAIN_NUMBER } from '../values/numbers.js';
import { cellText } from './cellText.js';
import { messages } from './shapingMessages.js';

/** The columns of which the step says more than their field. */
export const detailedColumns = ({ columns = {} }: Step): Array<[string, ColumnDetails]> =>
  Object.entries(columns).flatMap(([column, target]) => (hasDetails(target) ? [[column, target]] : []));

/** Reads the text that a table looks up: one cell, or those of joined columns. */
export function keyReader(step: Step, header: string[], places: number[]): (cells: string[]) => string {
  const texts = places.map((place) => cellText(step, header, place));
  return texts.length === 1 ? texts[0] : (cells) => texts.flatMap((text) => text(cells) || []).join(', ');
}

/** By their keys as they are looked up. */
export const entriesOf = (values: Record<string, string>): Map<string, string> =>
  new Map(Object.entries(values).map(([key, value]) => [asSeen(key.trim()), value]));

/** A plan's 0.5 is a half, and says nothing of how the file writes its numbers. Only 1.500 has two readings. */
const exactIfClear = (text: string): string =>
  text.includes('.') && PLAIN_NUMBER.test(text) && !/^-?[1-9]\d{0,2}\.\d{3}$/.test(text) ? text + EXACT : text;

/** What a column's values become: by its table, if it has one, and by its default. */
export class ValueTable {
  public readonly entries?: ReadonlyMap<string, string>;
  private readonly lacking = new BadCell('UNMAPPED_VALUE', messages.getMessage('reason.notInTable'));

  /** `keyOf` gives the text that is looked up. The table of `details` must have been read from its file. */
  public constructor(
    step: Step,
    public readonly column: string,
    public readonly details: ColumnDetails,
    public readonly keyOf: (cells: string[]) => string,
  ) {
    const { values, otherwise, keepOthers } = details;
    const choices = Number(otherwise !== undefined) + Number(keepOthers === true);
    if (choices > (values ? 1 : 0)) throw messages.createError('error.others', [step.name, quoted(column)]);
    this.entries = typeof values === 'object' ? entriesOf(values) : undefined;
  }

  /** The row's value, if the table has no entry for it. */
  public lacks(cells: string[]): string | undefined {
    const key = this.keyOf(cells);
    return this.entries?.has(asSeen(key)) === false && key !== '' && key !== CLEAR ? key : undefined;
  }

  /** `read` gives the cell as a field of `type` would take it without the table. */
  public translator(read: Binding['read'], type: string): (cells: string[]) => string | BadCell {
    const stated = NUMBER_TYPES.has(type) ? exactIfClear : (text: string): string => text;
    const { otherwise, keepOthers } = this.details;
    const forBlank = stated(this.details.default ?? '');
    return (cells) => {
      const key = this.keyOf(cells);
      const entry = this.entries?.get(key) ?? this.entries?.get(asSeen(key));
      if (entry !== undefined) return stated(textFor(type, entry)) || forBlank;
      const own = read(cells);
      if (key === '' || own.trim() === '') return forBlank || own;
      // A spreadsheet's error goes on to fail its row.
      if (!this.entries || keepOthers || key === CLEAR || SPREADSHEET_ERROR.test(key)) return own;
      return otherwise === undefined ? this.lacking.about(key) : stated(otherwise) || forBlank;
    };
  }
}
