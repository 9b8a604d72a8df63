import type { Step } from '../../model/plan.js';
import { sameName } from '../../salesforce/describe.js';
import { isRule } from '../../source/reportFooter.js';
import type { Binding } from '../columns/binding.js';
import { columnIndex } from '../columns/mapping.js';
import type { Scan } from '../shaping/shaping.js';
import { isNumeric } from './numbers.js';
import { addsUp, filledIn, likelyTotal, type Row } from './totals.js';
import { messages } from './valueMessages.js';

/** A total, the row above it, and the notes below it. */
const LAST_ROWS = 8;

/** Finds the rows at a table's two ends that are no records: a second header, and a total. */
export class StrayRows {
  private first?: Row;
  private readonly last: Row[] = [];
  private count = 0;

  public constructor(
    private readonly step: Step,
    private readonly header: string[],
  ) {}

  public observe(cells: string[], line: number): void {
    this.first ??= { cells, line };
    const row = (this.last[this.count++ % LAST_ROWS] ??= { cells, line });
    row.cells = cells;
    row.line = line;
  }

  /** Throws at such a row, unless the step's filter leaves it out. */
  public async refuse(source: string, bindings: Binding[], scan: Scan): Promise<void> {
    const { layout, shaping } = bindings[0] ?? {};
    if (!layout || layout.isLegacy || !this.first) return;
    const isLoaded = ({ cells }: Row): boolean => shaping?.filter?.run(cells) !== false;
    const columns = bindings.flatMap(({ column, field }) => {
      const place = columnIndex(this.header, column);
      return place < 0 ? [] : [{ place, field }];
    });

    const { cells, line } = this.first;
    const labels = columns.filter(({ place, field }) =>
      [field.name, field.label].some((name) => sameName(name, cells[place].trim())),
    );
    const isHeading = labels.length > 1 && labels.length * 2 > filledIn(cells).length;
    // Alone, a few dashes may stand for a missing value.
    const underlines = cells.every(isRule) && (cells.length > 1 || cells[0].trim().length >= this.header[0].length);
    if ((isHeading || underlines) && isLoaded(this.first))
      throw messages.createError('error.secondHeader', [source, line]);

    // Keys and codes can add up by chance: 1, 2, 3.
    const codes = columns.filter(({ field }) => !isNumeric(field)).map(({ place }) => place);
    if (this.step.key) codes.push(columnIndex(this.header, this.step.key));
    const amounts = [...this.header.keys()].filter((place) => !codes.includes(place));
    const total = likelyTotal(this.last.toSorted((one, other) => one.line - other.line));
    if (total && isLoaded(total) && (await addsUp(total, amounts, scan)))
      throw messages.createError('error.totalsRow', [source, total.line]);
  }
}
