// ASCII's own separators, which text hardly ever holds. Cutting at them is six times as fast as parsing JSON.
const [ESCAPE, ROW_END, CELL_END] = ['\x1d', '\x1e', '\x1f'];
export const ROW_END_BYTE = ROW_END.charCodeAt(0);
const SPECIAL = new RegExp(`[${ESCAPE}${ROW_END}${CELL_END}]`, 'g');
const PLAIN_CELL = `[^${ESCAPE}${ROW_END}${CELL_END}]*`;
const ESCAPED = new RegExp(`${ESCAPE}(\\d\\d)`, 'g');

const escape = (cell: string): string => cell.replace(SPECIAL, (character) => ESCAPE + character.charCodeAt(0));

const unescape = (cell: string): string => cell.replace(ESCAPED, (_, code) => String.fromCharCode(Number(code)));

/** Gives the text of rows of so many cells. */
export function cellsJoiner(columns: number): (cells: string[]) => string {
  const plainRow = new RegExp(`^(?:${PLAIN_CELL}${CELL_END}){${columns - 1}}${PLAIN_CELL}$`);
  return (cells) => {
    const text = cells.join(CELL_END);
    return plainRow.test(text) ? text : cells.map(escape).join(CELL_END);
  };
}

/** A stored row is its cells and then a number. */
export const rowText = (cellsText: string, number: number): string => cellsText + CELL_END + number + ROW_END;

const ZERO = '0'.charCodeAt(0);

/** Reads rows one after another from texts that end with a whole one. */
export class RowCursor {
  /** That of the row which was read last. */
  public number = 0;
  private text = '';
  private at = 0;
  /** As wide as the last row. */
  private blank: string[] = [];
  private hasEscapes = false;

  public get isAtEnd(): boolean {
    return this.at >= this.text.length;
  }

  public open(text: string): this {
    this.text = text;
    this.at = 0;
    this.hasEscapes = text.includes(ESCAPE);
    return this;
  }

  public skip(): void {
    this.at = this.text.indexOf(ROW_END, this.at) + 1;
  }

  public read(): string[] {
    const { text } = this;
    let { at } = this;
    const end = text.indexOf(ROW_END, at);
    let cellsEnd = end - 1;
    let number = 0;
    for (let unit = 1, digit; (digit = text.charCodeAt(cellsEnd) - ZERO) >= 0; cellsEnd--, unit *= 10)
      number += digit * unit;
    const cells = this.blank.slice();
    let column = 0;
    for (let cut = 0; cut >= 0 && at <= cellsEnd; at = cut + 1)
      cells[column++] = text.slice(at, (cut = text.indexOf(CELL_END, at)));
    if (column !== this.blank.length) {
      cells.length = column;
      this.blank = cells.map(() => '');
    }
    this.number = number;
    this.at = end + 1;
    return this.hasEscapes ? cells.map(unescape) : cells;
  }
}
