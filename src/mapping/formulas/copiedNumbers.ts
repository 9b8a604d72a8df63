import type { Field } from '../../salesforce/describe.js';
import { keptText, numberIn, shownText } from '../../source/typedCell.js';
import { messages } from '../shaping/shapingMessages.js';
import { BadCell } from '../values/badCell.js';
import type { Decimal, Value } from './term.js';

/**
 * Finds a workbook's number that a formula hands on to a number field as another number than the cell's own: as the
 * rounded text that the sheet shows, or 15% as 0.15 percent.
 */
export function copiedNumberCheck(
  field: Field,
  places: Set<number>,
  header: string[],
): (result: Value, cells: string[]) => BadCell | undefined {
  const [rounded, fraction] = ['rounded', 'fraction'].map(
    (kind) => new BadCell('FORMULA_ERROR', messages.getMessage(`reason.${kind}`)),
  );
  return (result, cells) => {
    for (const place of places) {
      const number = numberIn(cells[place]);
      if (number === undefined) continue;
      const shown = shownText(cells[place]);
      if (typeof result === 'string') {
        if (result === shown.trim() && keptText(cells[place]) !== shown) return rounded.about(result, header[place]);
      } else if (field.type === 'percent' && shown.includes('%') && number !== '0' && (result as Decimal).eq(number))
        return fraction.about(shown, header[place]);
    }
    return undefined;
  };
}
