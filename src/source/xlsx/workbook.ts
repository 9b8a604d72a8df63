import { posix } from 'node:path';
import { sourceMessages as messages } from '../messages.js';
import { MEGABYTE, overLimit, type Part } from './archive.js';
import { type NumberFormat, numberFormat } from './numberFormats.js';
import { SharedStrings } from './sharedStrings.js';
import { type Attributes, decoded, isOn, localName, parseWhole, unescaped } from './xmlPart.js';

const MOST_SHEET_BYTES = 8192 * MEGABYTE;
const MOST_OTHER_BYTES = 64 * MEGABYTE;
/** Excel allows 65,490 styles. */
const MOST_LISTED = 100_000;

/** A name that `export` defines in its workbooks. It outlasts editing, as the quotes of an exported CSV header do not. */
export const EXPORT_MARK = 'SalesforceExport';

export type Sheet = { name: string; isHidden: boolean; part: Part };

export type Workbook = {
  path: string;
  sheets: Sheet[];
  strings: SharedStrings;
  /** The format of the cells that have this style. */
  formatOf(style: number): NumberFormat;
  /** A library wrote it, and left its formulas for a spreadsheet to calculate. */
  awaitsCalculation: boolean;
  isExport: boolean;
};

/** Reads all but the sheets. Parts may have any name, so they are found by their relationships. */
export async function openWorkbook(path: string): Promise<Workbook> {
  const main = (await relationshipsOf(path, '')).find(({ type }) => type === 'officeDocument')?.target;
  if (!main?.endsWith('.xml')) throw messages.createError('error.otherArchive', [path]);
  const tags = await tagsIn(path, main, ['workbook', 'sheet', 'workbookPr', 'calcPr', 'definedName']);
  if (tags.workbook.length === 0) throw messages.createError('error.otherArchive', [path]);
  const related = await relationshipsOf(path, main);
  const partOf = (kind: string): string | undefined => related.find(({ type }) => type === kind)?.target;

  const byId = new Map(related.map((each) => [each.id, each]));
  const sheets = tags.sheet.flatMap(({ name = '', state = 'visible', ...others }) => {
    const link = byId.get(Object.entries(others).find(([key]) => localName(key) === 'id')?.[1]);
    if (link && link.type !== 'worksheet') return [];
    const part = { path, name: link?.target ?? name, mostBytes: MOST_SHEET_BYTES };
    return { name: unescaped(decoded(name)), isHidden: state !== 'visible', part };
  });
  return {
    path,
    sheets,
    formatOf: await readStyles(path, partOf('styles'), isOn(tags.workbookPr.at(0)?.date1904)),
    strings: await SharedStrings.read(path, partOf('sharedStrings')),
    awaitsCalculation: isOn(tags.calcPr.at(0)?.fullCalcOnLoad),
    isExport: tags.definedName.some(({ name }) => name === EXPORT_MARK),
  };
}

async function relationshipsOf(
  path: string,
  part: string,
): Promise<Array<{ id?: string; type: string; target: string }>> {
  const { dir, base } = posix.parse(part);
  const tags = await tagsIn(path, posix.join(dir, '_rels', `${base}.rels`), ['Relationship']);
  return tags.Relationship.map(({ Id, Type = '', Target = '' }) => ({
    id: Id,
    type: posix.basename(Type),
    target: posix.resolve('/', dir, decoded(Target)).slice(1),
  }));
}

async function readStyles(path: string, name: string | undefined, is1904: boolean): Promise<Workbook['formatOf']> {
  // Conditional formats and named styles have tags of the same names.
  const tags = name ? await tagsIn(path, name, ['numFmts/numFmt', 'cellXfs/xf']) : undefined;
  const codes = new Map(tags?.['numFmts/numFmt'].map((each) => [Number(each.numFmtId), each.formatCode]));
  const ids = tags?.['cellXfs/xf'].map(({ numFmtId = 0 }) => Number(numFmtId)) ?? [];
  const formats = new Map<number, NumberFormat>();
  return (style) => {
    const id = ids[style] ?? 0;
    if (!formats.has(id)) formats.set(id, numberFormat(id, decoded(codes.get(id) ?? ''), is1904));
    return formats.get(id) as NumberFormat;
  };
}

/** The attributes of each wanted tag, which is named alone or as "parent/tag". */
async function tagsIn<Tag extends string>(
  path: string,
  name: string,
  wanted: Tag[],
): Promise<Record<Tag, Attributes[]>> {
  const found = new Map<string, Attributes[]>(wanted.map((tag) => [tag, []]));
  const parents: string[] = [];
  await parseWhole(
    { path, name, mostBytes: MOST_OTHER_BYTES },
    {
      open(tag, attributes) {
        const list = found.get(tag) ?? found.get(`${parents.at(-1)}/${tag}`);
        if (list && list.push(attributes()) > MOST_LISTED) throw overLimit(path, 'listed', MOST_LISTED);
        parents.push(tag);
      },
      close: () => parents.pop(),
    },
  );
  return Object.fromEntries(found) as Record<Tag, Attributes[]>;
}
