import { quoted } from '../../model/quoted.js';
import { count } from '../../model/text.js';
import { sourceMessages as messages } from '../messages.js';
import { addressOf, columnIn, rowIn } from './cellAddress.js';
import { type Attributes, isOn } from './xmlPart.js';

type Remark = 'hiddenRows' | 'longNumbers' | 'errorCells';

/** What a pass over a sheet notices besides its cells. */
export class SheetRemarks {
  private readonly tallies = new Map<Remark, { times: number; first: string }>();
  private readonly hiddenColumns = new Set<number>();
  private merged?: { range: string; top: number };

  /** `header` has the cells of the row `headerRow`. Without one, nothing is noticed. */
  public constructor(
    private readonly source: string,
    private readonly header: string[] = [],
    private readonly headerRow = Infinity,
  ) {}

  public count(remark: Remark, column: number, row: number): void {
    if (row <= this.headerRow) return;
    const known = this.tallies.get(remark);
    if (known) known.times++;
    else this.tallies.set(remark, { times: 1, first: remark === 'hiddenRows' ? String(row) : addressOf(column, row) });
  }

  public seeColumns({ min, max, hidden }: Attributes): void {
    if (!isOn(hidden)) return;
    for (let column = Math.max(Number(min), 1); column <= Math.min(Number(max), this.header.length); column++)
      if (this.header[column - 1]) this.hiddenColumns.add(column - 1);
  }

  /** Keeps the highest range that reaches into the table. */
  public seeMerged(range: string): void {
    const [from, to = from] = range.split(':');
    const isInTable = from !== to && rowIn(to) >= this.headerRow && columnIn(from) < this.header.length;
    if (isInTable && rowIn(from) < (this.merged?.top ?? Infinity)) this.merged = { range, top: rowIn(from) };
  }

  /** Gives the warnings, or throws: only the first of merged cells has their value, so the others would load as blanks. */
  public conclude(lastRow: number): string[] {
    if (this.merged && this.merged.top <= lastRow)
      throw messages.createError('error.merged', [this.source, quoted(this.merged.range)]);
    const tallies: Array<[string, { times: number; first: string }]> = [...this.tallies];
    const [column] = this.hiddenColumns;
    if (column !== undefined)
      tallies.push(['hiddenColumns', { times: this.hiddenColumns.size, first: quoted(this.header[column]) }]);
    return tallies.map(([remark, { times, first }]) =>
      messages.getMessage(`warning.${remark}`, [this.source, count(times), first]),
    );
  }
}
