import { zipSync } from 'fflate';
import { addressOf } from '../src/source/xlsx/cellAddress.js';

/** The cells of a memo's line, as a spreadsheet or a program would hold them. */
export type TypedRow = Array<string | number | boolean | Date>;

export function typedMemo(line: string): TypedRow {
  const [name, account, key, amount, day, done] = line.split(',');
  const [, body, extras] = line.split('"');
  return [name, account, key, Number(amount), new Date(day), done === 'true', body, ...extras.split(',').slice(1)];
}

export const jsonLine = (header: string[], cells: TypedRow): string =>
  JSON.stringify(
    Object.fromEntries(
      cells.map((cell, at) => [header[at], cell instanceof Date ? cell.toISOString().slice(0, 10) : cell]),
    ),
  );

const DAY_MS = 86_400_000;
const SERIAL_OF_1970 = 25_569;
const RELATIONSHIP = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

const links = (...targets: Array<[type: string, path: string]>): Buffer =>
  Buffer.from(
    `<Relationships>${targets.map(([type, path]) => `<Relationship Id="${type}" Type="${RELATIONSHIP}/${type}" Target="${path}"/>`).join('')}</Relationships>`,
  );

/** A workbook as Excel writes one, with shared texts and dates as numbers. The texts need no escaping. */
export function workbookOf(rows: Iterable<TypedRow>): Uint8Array {
  const [sheet, texts] = [[Buffer.from('<worksheet><sheetData>')], [Buffer.from('<sst>')]];
  const placeOfText = new Map<string, number>();
  const cellOf = (cell: TypedRow[number], address: string): string => {
    if (cell instanceof Date) return `<c r="${address}" s="1"><v>${cell.getTime() / DAY_MS + SERIAL_OF_1970}</v></c>`;
    if (typeof cell !== 'string')
      return `<c r="${address}"${typeof cell === 'boolean' ? ' t="b"' : ''}><v>${+cell}</v></c>`;
    if (!placeOfText.has(cell)) placeOfText.set(cell, texts.push(Buffer.from(`<si><t>${cell}</t></si>`)) - 2);
    return `<c r="${address}" t="s"><v>${placeOfText.get(cell)}</v></c>`;
  };
  for (const cells of rows) {
    const row = sheet.length;
    const xml = cells.map((cell, column) => cellOf(cell, addressOf(column, row)));
    sheet.push(Buffer.from(`<row r="${row}">${xml.join('')}</row>`));
  }
  const parts = {
    '_rels/.rels': links(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': links(
      ['worksheet', 'sheet.xml'],
      ['sharedStrings', 'texts.xml'],
      ['styles', 'styles.xml'],
    ),
    'xl/workbook.xml': Buffer.from('<workbook><sheets><sheet name="Memos" r:id="worksheet"/></sheets></workbook>'),
    'xl/styles.xml': Buffer.from('<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'),
    'xl/texts.xml': Buffer.concat([...texts, Buffer.from('</sst>')]),
    'xl/sheet.xml': Buffer.concat([...sheet, Buffer.from('</sheetData></worksheet>')]),
  };
  return zipSync(parts, { level: 1 });
}
