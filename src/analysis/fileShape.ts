import { isValue } from '../mapping/matchKey.js';
import { detached } from '../model/detached.js';
import { looksLikeId, shortId } from '../model/ids.js';
import type { Step } from '../model/plan.js';
import { duration } from '../model/text.js';
import { hasDetails } from '../plan/planFile.js';
import { sameName } from '../salesforce/describe.js';
import { type FileFormat, openFile } from '../source/openFile.js';
import type { RowSource } from '../source/rowSource.js';
import { shownText } from '../source/typedCell.js';
import { toSeconds } from './estimate.js';
import { byWeight, type Finding, finding, say } from './finding.js';
import { fileWarnings } from './findings/data.js';
import { TYPICAL } from './speed.js';
import { MOST_HEAVY, SKEW_THRESHOLD } from './weigh.js';

export type FileShape = {
  name: string;
  file: string;
  rows: number;
  columns: string[];
  format: FileFormat;
  sheet?: string;
  /** These two are empty for a format that has none. */
  encoding: string;
  delimiter: string;
};

/** What the files alone show. */
export type FileAnalysis = { steps: FileShape[]; findings: Finding[] };

export type FileStep = Pick<Step, 'name' | 'file'> & Partial<Step>;

/** AccountId, Account ID, Account.Ext__c or Account:Ext__c, but not the record's own Id, nor its record type. */
const LOOKUP_HEADER = /^(?!(sf__)?id$|record ?type)(.+[ _]id$|\w+[.:]\w)/i;
const ROWS_TO_SEE_IDS_IN = 1000;
/** Beyond this many values in a column, the rare ones are forgotten. */
const MOST_VALUES = 200_000;

export async function analyzeFiles(steps: FileStep[]): Promise<FileAnalysis> {
  const shapes: FileShape[] = [];
  const findings = [finding('NO_ORG', 'info', [], { evidence: {} })];
  for (const step of steps) {
    const source = await openFile(step.file, step);
    const { header: columns, format, sheet, encoding = '', delimiter = '' } = source;
    const { rows, findings: skew } = await skewInFile(step, source);
    shapes.push({ name: step.name, file: step.file, rows, columns, format, sheet, encoding, delimiter });
    findings.push(...skew, ...fileWarnings(source.warnings));
  }
  return { steps: shapes, findings: byWeight(findings) };
}

/** With no describe to ask, a lookup is a column that is named like one, holds Ids, or is named so by the plan. */
export async function skewInFile(
  step: FileStep,
  source: Omit<RowSource, 'name'>,
): Promise<{ rows: number; findings: Finding[] }> {
  const columns = source.header.map((name, place) => ({ name, place, counts: new ValueCounts() }));
  const counted = columns.filter(({ name }) => namesLookup(name, step));
  const unsure = new Set(
    columns.filter((column) => !counted.includes(column) && !/^((sf__)?id$|record ?type)/i.test(column.name)),
  );
  let rows = 0;
  await source.read((cells) => {
    if (++rows > ROWS_TO_SEE_IDS_IN) unsure.clear();
    for (const column of unsure) {
      const value = shownText(cells[column.place]).trim();
      if (isValue(value)) unsure.delete(column);
      if (isId(value)) counted.push(column);
    }
    for (const { place, counts } of counted) counts.add(shownText(cells[place]).trim());
  });
  return { rows, findings: counted.flatMap(({ name, counts }) => skewOf(step.name, name, counts)) };
}

const isId = (value: string): boolean => looksLikeId(value) && value.includes('00');

function namesLookup(column: string, { columns, lockOn = [] }: FileStep): boolean {
  const target = columns && Object.hasOwn(columns, column) ? columns[column] : column;
  if (hasDetails(target) && target.from) return true;
  const names = [(hasDetails(target) ? (target.field ?? column) : target) ?? []].flat();
  return (
    lockOn.some((name) => sameName(name, column)) ||
    names.some((name) => LOOKUP_HEADER.test(name.replace(/(?<=[a-z])I[dD]$/, ' id')))
  );
}

function skewOf(step: string, column: string, counts: ValueCounts): Finding[] {
  const values = counts.sorted();
  if (!(values[0]?.rows > 1)) return [];
  const skewed = values.filter(({ rows }) => rows > SKEW_THRESHOLD);
  const most = values[0].rows;
  const parents = counts.isPartial ? say('over', MOST_VALUES) : values.length;
  const floorSeconds = toSeconds(most * TYPICAL.msPerRow);
  const about = {
    step,
    evidence: {
      field: column,
      parents: counts.isPartial ? null : values.length,
      skewed: skewed.length,
      mostChildren: most,
      floorSeconds,
    },
    heaviest: values.slice(0, MOST_HEAVY).map(({ name, rows }) => ({ name, rows, added: rows, inOrg: null })),
  };
  if (skewed.length === 0) return [finding('NO_SKEW', 'info', [column, parents, most], { ...about, action: '' })];
  if (/^owner/i.test(column))
    return [finding('OWNERSHIP_SKEW', 'warning', [SKEW_THRESHOLD, step, skewed.length, most], about)];
  const code = /^account/i.test(column) || skewed[0].name.startsWith('001') ? 'ACCOUNT_SKEW' : 'LOOKUP_SKEW';
  const details = [say('skew.floorIfLocking', duration(floorSeconds))];
  return [finding(code, 'warning', [column, skewed.length, parents, SKEW_THRESHOLD, most], { ...about, details })];
}

/** Counts a column's values in bounded memory. */
class ValueCounts {
  /** Some rare values were forgotten. */
  public isPartial = false;
  private readonly counts = new Map<string, { name: string; rows: number }>();

  public add(value: string): void {
    if (!isValue(value)) return;
    const key = isId(value) ? shortId(value) : value.toLowerCase();
    const known = this.counts.get(key);
    if (known) known.rows++;
    else this.counts.set(detached(key), { name: detached(value), rows: 1 });
    if (this.counts.size <= MOST_VALUES) return;
    this.isPartial = true;
    const kept = this.sorted()[MOST_VALUES / 2].rows;
    for (const [each, { rows }] of this.counts) if (rows <= kept) this.counts.delete(each);
  }

  public sorted(): Array<{ name: string; rows: number }> {
    return [...this.counts.values()].sort((one, other) => other.rows - one.rows);
  }
}
