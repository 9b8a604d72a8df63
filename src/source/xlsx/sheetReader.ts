import { quoted } from '../../model/quoted.js';
import { MOST_CELLS } from '../csvParser.js';
import { sourceMessages as messages } from '../messages.js';
import { SourceRecord } from '../sourceRecord.js';
import { MOST_COLUMNS } from '../tableShape.js';
import { FAILED_LOOKUP, textCell } from '../typedCell.js';
import { damaged, overLimit } from './archive.js';
import { addressOf, columnIn } from './cellAddress.js';
import { SheetRemarks } from './sheetRemarks.js';
import type { Sheet, Workbook } from './workbook.js';
import { type Attributes, isOn, LONGEST_TEXT, parseInPieces, TextRuns, type XmlListener } from './xmlPart.js';

const KNOWN_ERROR = /^#(?:(?:REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC|FIELD)!|NAME\?)$/;
/** From here on, a whole number has more digits than a sheet keeps. */
const TOO_MANY_DIGITS = 1e15;

export const nameOf = ({ name, part }: Sheet): string => messages.getMessage('info.sheet', [part.path, quoted(name)]);

/** One pass over a sheet. A record ends with its last filled cell, and a run of empty rows is one without cells. */
export class SheetReader implements XmlListener {
  private readonly runs: TextRuns;
  private readonly records: SourceRecord[] = [];
  private cells: string[] = [];
  private cell: Attributes = {};
  private row = 0;
  private lastFilledRow = 0;
  private rowLength = 0;
  private column = -1;
  private isHidden = false;
  private hasFormula = false;
  private hasValue = false;

  public constructor(
    private readonly book: Workbook,
    private readonly sheet: Sheet,
    private readonly remarks = new SheetRemarks(nameOf(sheet)),
  ) {
    this.runs = new TextRuns(book.path);
  }

  public async *read(): AsyncGenerator<SourceRecord[]> {
    yield* parseInPieces(this.sheet.part, this, () => this.records.splice(0));
  }

  public open(tag: string, attributes: () => Attributes): void {
    if (tag === 'c') this.openCell(attributes());
    else if (tag === 'v' || tag === 'is') this.hasValue = true;
    else if (tag === 'f') this.hasFormula = true;
    else if (tag === 'row') this.openRow(attributes());
    else if (tag === 'col') this.remarks.seeColumns(attributes());
    else if (tag === 'mergeCell') this.remarks.seeMerged(attributes().ref ?? '');
    this.runs.open(tag);
  }

  public text(text: string): void {
    this.runs.add(text);
  }

  public close(tag: string): void {
    this.runs.close(tag);
    if (tag === 'c') this.closeCell();
    else if (tag === 'row' && this.cells.length > 0) this.closeRow();
  }

  private openRow({ r, hidden }: Attributes): void {
    const row = r === undefined ? this.row + 1 : Number(r);
    if (!(row > this.row && row === (row | 0))) throw this.damage('misplaced');
    this.row = row;
    this.column = -1;
    this.rowLength = 0;
    this.isHidden = isOn(hidden);
  }

  private closeRow(): void {
    if (this.row > this.lastFilledRow + 1) this.records.push(new SourceRecord([], this.row - 1));
    this.records.push(new SourceRecord(this.cells, this.row));
    if (this.isHidden) this.remarks.count('hiddenRows', 0, this.row);
    this.lastFilledRow = this.row;
    this.cells = [];
  }

  private openCell(cell: Attributes): void {
    const column = cell.r === undefined ? this.column + 1 : columnIn(cell.r);
    if (column <= this.column || column >= MOST_CELLS) throw this.damage('misplaced');
    this.column = column;
    this.cell = cell;
    this.hasFormula = this.hasValue = false;
  }

  private closeCell(): void {
    const stored = this.runs.take();
    if (this.hasFormula && !this.isCalculated(stored))
      throw messages.createError('error.notCalculated', [nameOf(this.sheet), addressOf(this.column, this.row)]);
    const cell = stored && this.cellOf(stored);
    if (cell === '' || (this.column >= MOST_COLUMNS && cell.trim() === '')) return;
    if ((this.rowLength += cell.length) > LONGEST_TEXT) throw overLimit(this.book.path, 'text', LONGEST_TEXT);
    if (this.column >= MOST_COLUMNS)
      throw messages.createError('error.farCell', [nameOf(this.sheet), addressOf(this.column, this.row)]);
    while (this.cells.length < this.column) this.cells.push('');
    this.cells.push(cell);
  }

  /** Some libraries write no value for a formula, and others a zero. */
  private isCalculated(stored: string): boolean {
    if (stored === '') return this.hasValue && this.cell.t === 'str' && !this.book.awaitsCalculation;
    return stored !== '0' || !this.book.awaitsCalculation || (this.cell.t ?? 'n') !== 'n';
  }

  private cellOf(stored: string): string {
    switch (this.cell.t ?? 'n') {
      case 's': {
        const text = this.book.strings.at(Number(stored));
        if (text === undefined) throw this.damage('badValue');
        return textCell(text);
      }
      case 'n': {
        const size = Math.abs(Number(stored));
        if (!Number.isFinite(size) || stored.trim() === '') throw this.damage('badValue');
        if (size >= TOO_MANY_DIGITS) this.remarks.count('longNumbers', this.column, this.row);
        return this.book.formatOf(Number(this.cell.s ?? 0))(stored);
      }
      case 'b':
        return isOn(stored) ? 'TRUE' : 'FALSE';
      case 'e':
        this.remarks.count('errorCells', this.column, this.row);
        return stored === '#N/A' ? FAILED_LOOKUP : KNOWN_ERROR.test(stored) ? stored : '#ERROR!';
      case 'd':
        // A sheet has no zone, whatever its writer put here.
        return textCell(stored.replace(/^T|Z$/g, ''));
      case 'str':
      case 'inlineStr':
        return textCell(stored);
      default:
        throw this.damage('badValue');
    }
  }

  private damage(kind: string): Error {
    const address = addressOf(Math.max(this.column, 0), Math.max(this.row, 1));
    return damaged(nameOf(this.sheet), messages.getMessage(`damage.${kind}`, [address]));
  }
}
