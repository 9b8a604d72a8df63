import { unescapeFormula } from './formulaEscape.js';

export const RESULT_ID = 'sf__Id';

/** A row's sf__ cells in one of our result files. Those that the file lacks are empty. */
export type ResultCells = { line: number | undefined; id: string; run: string; orgId: string; error: string };

/** How a result file shows that a row's record was there before the load. */
type ExistingMark = { column: string; isOn(cells: string[]): boolean };

/** A spreadsheet saves true in its own language. Any other word is taken for false, which deletes nothing. */
const TRUE_OR_BLANK = /^\s*(?:true|1|wahr|vrai|vero|verdadero|verdadeiro|waar)?\s*$/i;

// A field of a package whose namespace is "sf" has a second pair of underscores.
export const isResultColumn = (name: string): boolean => /^sf__(?!.*__)/i.test(name);

export const placeOf = (names: string[], wanted: string): number =>
  names.findIndex((name) => name.toLowerCase() === wanted.toLowerCase());

/** Undefined unless the file is ours. Salesforce's own result files have sf__ columns too, but no sf__Line. */
export function resultCellsReader(names: string[]): ((cells: string[]) => ResultCells) | undefined {
  const [line, id, run, orgId, error] = ['sf__Line', RESULT_ID, 'sf__Run', 'sf__OrgId', 'sf__Error'].map((name) =>
    placeOf(names, name),
  );
  if (line < 0) return undefined;
  return (cells) => ({
    line: Number(cells[line]) || undefined,
    id: cells[id] ?? '',
    run: cells[run] ?? '',
    orgId: cells[orgId] ?? '',
    error: unescapeFormula(cells[error] ?? ''),
  });
}

/** Knows our result files, and those of both Bulk APIs and of Data Loader. */
export function findExistingMark(names: string[]): ExistingMark | undefined {
  const [ours, created, id] = ['sf__Created', 'Created', 'Id'].map((name) => placeOf(names, name));
  if (ours >= 0) return { column: names[ours], isOn: (cells) => !TRUE_OR_BLANK.test(cells[ours]) };
  // Bulk API v1 says false of a failed row too.
  if (created >= 0 && id >= 0 && placeOf(names, 'Success') >= 0)
    return { column: names[created], isOn: (cells) => cells[id] !== '' && !TRUE_OR_BLANK.test(cells[created]) };
  const status = names.lastIndexOf('STATUS');
  return status < 0 ? undefined : { column: names[status], isOn: (cells) => cells[status] === 'Item Updated' };
}
