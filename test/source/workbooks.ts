// Writes small workbooks by hand, so that a test says exactly what is in one.
import { strToU8, zipSync } from 'fflate';
import { columnLetters } from '../../src/source/xlsx/cellAddress.js';
import { openFile } from '../../src/source/openFile.js';
import { shownText } from '../../src/source/typedCell.js';
import { fileOf } from '../mapping/tables.js';

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

/** A number with a format: its code, or the Id of a built-in one. */
export const formatted = (value, format) => ({ inner: `<v>${value}</v>`, format });
export const raw = (type, inner) => ({ type, inner });

/**
 * A sheet is its rows, or `{ rows, state, before, after }`, or `{ xml }`. A cell is text, a number, null, or one of the above.
 * `book` and `strings` are added to those parts.
 */
export function partsOf(sheets, { book = '', strings = [] } = {}) {
  const formats = [0];
  const shared = [...strings];
  const cellOf = (cell, address) => {
    if (cell === null) return '';
    if (typeof cell === 'string') cell = raw('s', `<v>${shared.push(`<t>${escaped(cell)}</t>`) - 1}</v>`);
    if (typeof cell === 'number') cell = { inner: `<v>${cell}</v>` };
    const style = cell.format === undefined ? '' : ` s="${formats.push(cell.format) - 1}"`;
    return `<c r="${address}"${style}${cell.type ? ` t="${cell.type}"` : ''}>${cell.inner}</c>`;
  };
  const rowOf = (cells, index) =>
    `<row r="${index + 1}"${cells.hidden ? ' hidden="1"' : ''}>${cells.map((cell, column) => cellOf(cell, columnLetters(column) + (index + 1))).join('')}</row>`;
  const list = Object.entries(Array.isArray(sheets) ? { Sheet1: sheets } : sheets).map(([name, sheet]) => ({
    name,
    ...(Array.isArray(sheet) ? { rows: sheet } : sheet),
  }));
  const link = (id, type, target) => `<Relationship Id="${id}" Type="http://example.com/${type}" Target="${target}"/>`;
  const parts = Object.fromEntries(
    list.map(({ rows, xml, before = '', after = '' }, index) => [
      `book/s${index}.xml`,
      xml ?? `<worksheet>${before}<sheetData>${rows.map(rowOf).join('')}</sheetData>${after}</worksheet>`,
    ]),
  );
  const codes = formats.map((code, at) =>
    code.length ? `<numFmt numFmtId="${200 + at}" formatCode="${escaped(code)}"/>` : '',
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${code.length ? 200 + at : code}"/>`);
  return {
    ...parts,
    'book/texts.xml': `<sst>${shared.map((text) => `<si>${text}</si>`).join('')}</sst>`,
    'book/looks.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    'book/main.xml': `<workbook>${book}<sheets>${list.map(({ name, state = 'visible' }, index) => `<sheet name="${escaped(name)}" state="${state}" r:id="s${index}"/>`).join('')}</sheets></workbook>`,
    'book/_rels/main.xml.rels': `<Relationships>${list.map((_, index) => link(`s${index}`, 'worksheet', `s${index}.xml`)).join('')}${link('t', 'sharedStrings', '/book/texts.xml')}${link('l', 'styles', 'looks.xml')}</Relationships>`,
    '_rels/.rels': `<Relationships>${link('m', 'officeDocument', 'book/main.xml')}</Relationships>`,
  };
}

export const zipOf = (parts, level = 1) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])), { level }));

export const workbookOf = (sheets, options) => zipOf(partsOf(sheets, options));

/** A file's header, and its rows as they are shown. */
export async function readShown(content, options, extension = 'xlsx') {
  const file = await openFile(fileOf(content, extension), options);
  const [rows, lines] = [[], []];
  await file.read((cells, line) => rows.push(cells.map(shownText)) && lines.push(line));
  return { header: file.header, rows, lines, warnings: file.warnings.join('\n') };
}
