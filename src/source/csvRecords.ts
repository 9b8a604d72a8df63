import { quoted } from '../model/quoted.js';
import { type Layout, SEPARATORS } from './csvLayout.js';
import { CsvParser, type Parsed } from './csvParser.js';
import { countBreaks, readText, type TextFile } from './csvText.js';
import { messages } from './messages.js';
import type { SourceRecord } from './sourceRecord.js';

/** Five times what Salesforce takes in a record, which leaves room for columns that are not loaded. */
const LONGEST_ROW = 2_000_000;

/** The file's records from the header on. */
export async function* readRecords(file: TextFile, layout: Layout): AsyncGenerator<SourceRecord[]> {
  const reader = new RecordReader(file.path, layout);
  let toSkip = layout.offset;
  for await (const text of readText(file)) {
    yield* reader.take(text.slice(Math.max(toSkip, 0)));
    toSkip -= text.length;
  }
  yield* reader.take('\n', true);
}

/** A last CR may be half of a CRLF. */
const endOfLastLine = (text: string): number => text.lastIndexOf('\n') + 1 || text.slice(0, -1).lastIndexOf('\r') + 1;

/** Carries an unfinished row over to the next piece of text, and says where a faulty one breaks off. */
class RecordReader {
  private readonly parser: CsvParser;
  private header?: string[];
  private unfinished = '';
  private parseAtLength = 0;
  private line: number;

  public constructor(
    private readonly path: string,
    { delimiter, headerLine, padded }: Layout,
  ) {
    this.parser = new CsvParser(SEPARATORS[delimiter], padded);
    this.line = headerLine;
  }

  /** The rows before a fault come first, since one of them may have a fault of its own. */
  public *take(piece: string, isLast = false): Generator<SourceRecord[]> {
    const text = (this.unfinished += piece);
    if (text.length <= this.parseAtLength && !isLast) return;
    const end = endOfLastLine(text);
    const { records, rest, line, fault } = this.parser.parse(text.slice(0, end), this.line);
    this.unfinished = rest + text.slice(end);
    this.line = line;
    // A long row is parsed from its start each time, so it has to double first.
    this.parseAtLength = Math.min(this.unfinished.length * 2, LONGEST_ROW);
    this.header ??= records[0]?.cells;
    yield records;

    const isEndless = this.unfinished.length > LONGEST_ROW;
    if (fault && (fault !== 'unclosedQuote' || isLast || isEndless)) throw this.faultIn(rest, fault);
    if (isEndless) throw this.faultIn(this.unfinished, 'endlessRow');
  }

  private faultIn(row: string, kind: NonNullable<Parsed['fault']> | 'endlessRow'): Error {
    if (kind === 'tooManyCells') return messages.createError('error.tooManyCells', [this.path, this.line]);
    const before = this.parser.cellsBeforeFault(row);
    const name = this.header?.[before.length];
    const column = `${before.length + 1}${name ? ` (${quoted(name.trim())})` : ''}`;
    return messages.createError(`error.${kind}`, [this.path, this.line + countBreaks(before.join()), column]);
  }
}
