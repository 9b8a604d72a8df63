/** A datetime is in milliseconds, a lookup is a record's handle, and dates and times are text. */
export type Value = string | number | boolean | null;

const PAGE_BITS = 12;
const PAGE_ROWS = 1 << PAGE_BITS;
const TEXT_PAGE_BYTES = 1 << 18;
const MOST_PAGE_BYTES = 2 ** 28;

/** One field's values, kept outside the JavaScript heap so that millions of rows cost the collector nothing. */
export class Column {
  private readonly pages: Array<Float64Array | undefined> = [];
  private readonly textPages: Buffer[] = [];
  private textEnd = 0;

  public constructor(private readonly kind: 'text' | 'number' | 'boolean') {}

  public get(row: number): Value {
    const cell = this.pages[row >> PAGE_BITS]?.[row & (PAGE_ROWS - 1)] ?? NaN;
    if (this.kind === 'boolean') return cell === 1;
    if (Number.isNaN(cell)) return null;
    if (this.kind === 'number') return cell;
    const page = this.textPages[Math.floor(cell / MOST_PAGE_BYTES)];
    const start = (cell % MOST_PAGE_BYTES) + 4;
    return page.toString('utf8', start, start + page.readUInt32LE(start - 4));
  }

  public set(row: number, value: Value): void {
    const page = (this.pages[row >> PAGE_BITS] ??= new Float64Array(PAGE_ROWS).fill(NaN));
    page[row & (PAGE_ROWS - 1)] = value === null ? NaN : typeof value === 'string' ? this.keep(value) : Number(value);
  }

  private keep(text: string): number {
    const mostBytes = 4 + text.length * 3;
    if (this.textEnd + mostBytes > (this.textPages.at(-1)?.length ?? 0)) {
      this.textPages.push(Buffer.allocUnsafeSlow(Math.max(TEXT_PAGE_BYTES, mostBytes)));
      this.textEnd = 0;
    }
    const last = this.textPages.length - 1;
    const start = this.textEnd;
    const bytes = this.textPages[last].write(text, start + 4);
    this.textPages[last].writeUInt32LE(bytes, start);
    this.textEnd += 4 + bytes;
    return last * MOST_PAGE_BYTES + start;
  }
}
