import { Messages } from '@salesforce/core';
import { strToU8, Zip, ZipDeflate } from 'fflate';
import { count } from '../model/text.js';
import { parseCsv } from '../salesforce/csv.js';
import { columnLetters } from '../source/xlsx/cellAddress.js';
import { EXPORT_MARK } from '../source/xlsx/workbook.js';
import type { Format } from './formats.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.export');

const MOST_ROWS = 1_048_576;
const LONGEST_CELL = 32_767;
/** fflate writes sizes in 32 bits. */
const MOST_BYTES = 4e9;

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;

const relationships = (targets: Record<string, string>): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${Object.entries(targets)
    .map(([type, target]) => `<Relationship Id="${type}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

const contentType = (part: string, type: string): string =>
  `<Override PartName="/xl/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;

const FIXED_PARTS = {
  '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>${contentType('workbook', 'sheet.main')}${contentType('styles', 'styles')}${contentType('worksheets/sheet1', 'worksheet')}</Types>`,
  '_rels/.rels': relationships({ officeDocument: 'xl/workbook.xml' }),
  'xl/_rels/workbook.xml.rels': relationships({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
  'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONSHIPS}"><sheets><sheet name="Records" sheetId="1" r:id="worksheet"/></sheets><definedNames><definedName name="${EXPORT_MARK}">Records!$A$1</definedName></definedNames></workbook>`,
  // Style 1 is Text, so that a cell stays text when it is edited too.
  'xl/styles.xml': `<styleSheet ${MAIN}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="2"><xf numFmtId="0" xfId="0"/><xf numFmtId="49" xfId="0" applyNumberFormat="1"/></cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
};

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\r': '&#13;' };
const SPECIAL = /[&<>\uFFFE\uFFFF]|[^\t\n -\uFFFF]|_(?=x[\da-fA-F]{4})/g;

const escaped = (text: string): string =>
  text.replace(
    SPECIAL,
    (mark) => ENTITIES[mark] ?? `_x${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );

/** A workbook of one sheet. Every cell is text, so that no digit is lost and nothing runs as a formula. */
export function workbook(): Format {
  const packed: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    packed.push(bytes);
  });
  const partNamed = (name: string): ZipDeflate => {
    const part = new ZipDeflate(name, { level: 1 });
    zip.add(part);
    return part;
  };
  for (const [name, xml] of Object.entries(FIXED_PARTS)) partNamed(name).push(strToU8(DECLARATION + xml), true);
  const sheet = partNamed('xl/worksheets/sheet1.xml');

  let [header, letters, row, size]: [string[], string[], number, number] = [[], [], 0, 0];
  const write = (xml: string, isLast = false): Buffer => {
    const bytes = Buffer.from(xml);
    if ((size += bytes.length) > MOST_BYTES) throw messages.createError('error.sheetTooLarge');
    sheet.push(bytes, isLast);
    if (isLast) zip.end();
    return Buffer.concat(packed.splice(0));
  };
  const cellOf = (text: string, column: number): string => {
    if (text.length > LONGEST_CELL)
      throw messages.createError('error.cellTooLong', [header[column], count(row - 1), count(text.length)]);
    const place = `r="${letters[column]}${row}"`;
    return text && `<c ${place} s="1" t="inlineStr"><is><t xml:space="preserve">${escaped(text)}</t></is></c>`;
  };
  const rowOf = (cells: string[]): string => {
    if (++row > MOST_ROWS) throw messages.createError('error.tooManyRows');
    return `<row r="${row}">${cells.map(cellOf).join('')}</row>`;
  };
  return {
    start(line) {
      [header] = parseCsv(line);
      letters = header.map((_, column) => columnLetters(column));
      const columns = `<cols><col min="1" max="${header.length}" width="22" style="1" customWidth="1"/></cols>`;
      return write(`${DECLARATION}<worksheet ${MAIN}>${columns}<sheetData>${rowOf(header)}`);
    },
    records: (lines) => write(parseCsv(lines).map(rowOf).join('')),
    end: () => write(`${row === 0 ? `<worksheet ${MAIN}><sheetData>` : ''}</sheetData></worksheet>`, true),
  };
}
