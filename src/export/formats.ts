import { parseCsv } from '../salesforce/csv.js';

export const RESULT_FORMATS = ['csv', 'json', 'xlsx'] as const;
export const LINE_ENDINGS = { LF: '\n', CRLF: '\r\n' };

/** Turns the org's CSV into the file's content, piece by piece. */
export type Format = {
  start(header: Buffer): Buffer | string;
  records(lines: Buffer): Buffer | string;
  end(): Buffer | string;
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
    parseCsv(lines)
      .map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter) + lineEnding)
      .join(''),
  );

/** An array with one object for each record. Values stay text, so that no digit is lost. */
export function jsonArray(): Format {
  let keys: string[] = [];
  let separator = '';
  return {
    start(header) {
      keys = parseCsv(header)[0].map((name) => `${JSON.stringify(name)}:`);
      return '[';
    },
    records(lines) {
      const objects = parseCsv(lines).map(
        (cells) => `\n  {${cells.map((cell, column) => keys[column] + JSON.stringify(cell)).join()}}`,
      );
      const piece = separator + objects.join(',');
      separator = ',';
      return piece;
    },
    end: () => '\n]\n',
  };
}

export const DEFAULT_CHUNK_SIZE = 100_000;

/** The format of a file for which none is named. */
export const formatOf = (filePath: string): 'xlsx' | 'csv' => (/\.xlsx$/i.test(filePath) ? 'xlsx' : 'csv');
