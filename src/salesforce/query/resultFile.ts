import { crc32 } from 'node:zlib';
import { Messages } from '@salesforce/core';
import { LostReply } from '../../model/errors.js';
import { reusedBuffer } from '../../model/reusedBuffer.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'query');

/** Takes CSV as the org wrote it, in whole lines that are its own until it returns. Every result file starts with the header again. */
export type CsvSink = {
  header?(line: Buffer): void;
  records(lines: Buffer, count: number): void;
  /** Hears of records that are downloaded, and wait for their turn. */
  onArrival?: (count: number) => void;
};

const QUOTE = 0x22;
const NEWLINE = 0x0a;
const QUOTED = /"[^"]*"/g;

/**
 * One file of a query's results. When its download breaks and starts over, the bytes already seen are passed over,
 * so the sink gets each record once and the file is never held.
 */
export class ResultFile {
  public records = 0;
  private seenBytes = 0;
  private seenChecksum = 0;
  /** The header without its cells: the delimiters and the line break that every record has. */
  private frame?: string;
  private inQuotes = false;
  private unfinishedLine: Buffer[] = [];
  private readonly allocate = reusedBuffer();

  public constructor(private readonly sink: CsvSink) {}

  /** Throws `LostReply` when the body ends inside a record, or before `expectedRecords`. */
  public async read(body: AsyncIterable<Buffer>, expectedRecords: number): Promise<void> {
    const seenBefore = this.seenBytes;
    let toSkip = seenBefore;
    let skippedChecksum = 0;
    for await (const chunk of body) {
      const skipped = Math.min(toSkip, chunk.length);
      if (skipped > 0) {
        toSkip -= skipped;
        skippedChecksum = crc32(chunk.subarray(0, skipped), skippedChecksum);
        if (toSkip === 0 && skippedChecksum !== this.seenChecksum) throw messages.createError('error.resultsChanged');
      }
      if (skipped < chunk.length) this.take(chunk.subarray(skipped));
    }
    if (toSkip === 0 && this.seenBytes === seenBefore && !(this.records + 1 < expectedRecords)) this.endLastLine();
    if (toSkip > 0 || !this.frame || this.unfinishedLine.length > 0 || this.records < expectedRecords) {
      throw new LostReply(messages.getMessage('info.shortResults', [this.records]));
    }
  }

  /** A file need not end in a line break, but only a second reading shows that it was not cut there. */
  private endLastLine(): void {
    const line = Buffer.concat(this.unfinishedLine).toString();
    const ending = ['\n', '\r\n'].find((each) => line.replace(QUOTED, '') + each === this.frame);
    if (!ending || !line.endsWith('"')) return;
    this.unfinishedLine = [];
    this.deliver(Buffer.from(line + ending), 1);
  }

  private take(bytes: Buffer): void {
    this.seenBytes += bytes.length;
    this.seenChecksum = crc32(bytes, this.seenChecksum);
    const { lines, end } = this.findLines(bytes);
    if (lines > 0) {
      this.deliver(this.joined([...this.unfinishedLine, bytes.subarray(0, end)]), lines);
      this.unfinishedLine = [];
    }
    if (end < bytes.length) this.unfinishedLine.push(bytes.subarray(end));
  }

  private joined(pieces: Buffer[]): Buffer {
    const whole = this.allocate(pieces.reduce((sum, { length }) => sum + length, 0));
    let filled = 0;
    for (const piece of pieces) filled += piece.copy(whole, filled);
    return whole;
  }

  /** A doubled quote flips the state twice, so counting quotes tells which line breaks end a record. */
  private findLines(bytes: Buffer): { lines: number; end: number } {
    let { inQuotes } = this;
    let lines = 0;
    let end = 0;
    for (let at = 0, { length } = bytes; at < length; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) inQuotes = !inQuotes;
      else if (byte === NEWLINE && !inQuotes) {
        lines++;
        end = at + 1;
      }
    }
    this.inQuotes = inQuotes;
    return { lines, end };
  }

  private deliver(lines: Buffer, count: number): void {
    if (!this.frame) {
      const headerEnd = lines.indexOf(NEWLINE) + 1;
      this.frame = lines.toString('utf8', 0, headerEnd).replace(QUOTED, '');
      this.sink.header?.(lines.subarray(0, headerEnd));
      if (count > 1) this.deliver(lines.subarray(headerEnd), count - 1);
      return;
    }
    this.records += count;
    this.sink.records(lines, count);
  }
}
