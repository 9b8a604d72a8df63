import { refuse } from '../refusal.js';

export type Dialect = { delimiter: string; lineEnding: string };

export const PLAIN_CSV: Dialect = { delimiter: ',', lineEnding: '\n' };

const badQuote = (): never =>
  refuse('InvalidBatch', 'Failed to parse CSV. Found unescaped quote. A value with quote should be within a quote');

/**
 * Reads CSV as strictly as Salesforce does. The loader uses a library; this shares no code with it, so that the two
 * cannot agree on a mistake, and it takes a fraction of the processor time that a benchmark must leave to the loader.
 */
export class CsvReader {
  public position = 0;
  /** The line endings met outside quotes. */
  public readonly endings = new Set<string>();
  private nextDelimiter = -1;
  private nextQuote = -1;

  public constructor(
    private readonly text: string,
    private readonly delimiter: string,
  ) {}

  public rows(most = Infinity): string[][] {
    const rows: string[][] = [];
    while (rows.length < most && this.position < this.text.length) {
      const blank = this.text[this.position] !== '"';
      const cells = this.row();
      if (!blank || cells.length > 1 || cells[0] !== '') rows.push(cells);
    }
    return rows;
  }

  private row(): string[] {
    const { text } = this;
    const cells: string[] = [];
    let lineEnd = this.find('\n', this.position);
    for (let start = this.position; ;) {
      if (this.nextQuote < start) this.nextQuote = this.find('"', start);
      let quoted: string | undefined;
      if (this.nextQuote === start && start < text.length) {
        let close = text.indexOf('"', start + 1);
        let doubled = false;
        for (; close >= 0 && text[close + 1] === '"'; doubled = true) close = text.indexOf('"', close + 2);
        if (close < 0) refuse('InvalidBatch', 'Failed to parse CSV. EOF reached before closing an opened quote');
        quoted = doubled ? text.slice(start + 1, close).replaceAll('""', '"') : text.slice(start + 1, close);
        start = close + 1;
        if (lineEnd < start) lineEnd = this.find('\n', start);
      }
      if (this.nextDelimiter < start) this.nextDelimiter = this.find(this.delimiter, start);
      const last = this.nextDelimiter >= lineEnd;
      const end = !last ? this.nextDelimiter : text[lineEnd - 1] === '\r' && lineEnd > start ? lineEnd - 1 : lineEnd;
      if (quoted === undefined ? this.nextQuote < end : end > start) badQuote();
      cells.push(quoted ?? text.slice(start, end));
      start = end + 1;
      if (!last) continue;
      if (lineEnd < text.length) this.endings.add(end < lineEnd ? '\r\n' : '\n');
      this.position = lineEnd + 1;
      return cells;
    }
  }

  private find(character: string, from: number): number {
    const found = this.text.indexOf(character, from);
    return found < 0 ? this.text.length : found;
  }
}

export const quote = (cell: string): string => `"${cell.includes('"') ? cell.replaceAll('"', '""') : cell}"`;

export const csvLine = (cells: string[], { delimiter, lineEnding }: Dialect = PLAIN_CSV): string =>
  cells.map(quote).join(delimiter) + lineEnding;
