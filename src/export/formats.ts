import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';

export const RESULT_FORMATS = ['csv', 'json'] as const;
export const LINE_ENDINGS = { LF: '\n', CRLF: '\r\n' };

/** Turns the org's CSV into the file's content, piece by piece. */
export type Format = {
  start(header: Buffer): Buffer | string;
  records(lines: Buffer): Buffer | string;
  end(): string;
};

const eachPiece = (convert: (lines: Buffer) => Buffer | string): Format => ({
  start: convert,
  records: convert,
  end: () => '',
});

export const copiedCsv = (): Format => eachPiece((lines) => lines);

/** For Bulk API v1, which writes only commas and LF. Every cell is quoted, as the org does it. */
export const rewrittenCsv = (delimiter: string, lineEnding: string): Format =>
  eachPiece((lines) =>
    stringify(parse(lines), { delimiter, record_delimiter: lineEnding, quoted: true, quoted_empty: true }),
  );

/** An array with one object for each record. Values stay text, so that no digit is lost. */
export function jsonArray(): Format {
  let columns: string[] = [];
  let separator = '';
  return {
    start(header) {
      [columns] = parse(header);
      return '[';
    },
    records(lines) {
      const objects = parse(lines, { columns }).map((record) => `\n  ${JSON.stringify(record)}`);
      const piece = separator + objects.join(',');
      separator = ',';
      return piece;
    },
    end: () => '\n]\n',
  };
}
