import { type Binding, CLEAR } from '../mapping/columns/binding.js';
import { isExport } from '../mapping/columns/exportedColumns.js';
import type { Layout } from '../mapping/columns/layout.js';
import type { ColumnFormats } from '../mapping/values/formats.js';
import { TableProfile } from '../mapping/values/tableProfile.js';
import type { Step } from '../model/plan.js';
import type { DataFile } from '../source/openFile.js';
import type { RowSource } from '../source/rowSource.js';
import { RepeatCheck } from './repeatCheck.js';

/** What was learned from seeing all of a step's rows. */
export type StepProfile = {
  formats: ColumnFormats;
  /** Lookup columns that clear the lookup in some row. */
  clearing: string[];
  /** Key fields in which no value repeats. */
  distinct: string[];
  /** Columns whose filled cells need no converting. */
  plain?: string[];
  hasCurrencySigns?: boolean;
  /** Columns with many suspect cells, and with #N/A, which are to be held against their records before the run. */
  toCompare?: Record<'suspects' | 'clears', string[]>;
  /** Of a workbook: the sheet's name, and each column's letters. */
  sheet?: { name: string; letters: string[] };
  /** Null until the columns are bound, and absent from what 0.1.0 stored. */
  layout?: Layout | null;
};

export type Profiled = { profile: StepProfile; warnings: string[]; notes: string[] };

/** Sees each row that a step will load, once. */
export class StepProfiler {
  private readonly table: TableProfile;
  private readonly lookups: Binding[];
  private readonly clearing: Set<Binding>;
  private readonly repeatChecks: RepeatCheck[];

  public constructor(
    step: Step,
    private readonly source: RowSource,
    private readonly bindings: Binding[],
  ) {
    this.table = new TableProfile({ ...step, file: source.sheet ? source.name : step.file }, bindings, {
      isExport: isExport(source),
      cellAt: source.cellAt?.bind(source),
      format: (source as Partial<DataFile>).format,
    });
    this.lookups = bindings.filter(({ lookup }) => lookup);
    this.clearing = new Set(step.blankClears ? this.lookups : []);
    this.repeatChecks = RepeatCheck.forKeys(step, bindings);
  }

  public observe(cells: string[], line: number, isKnownAscii = false): void {
    this.table.observe(cells, line, isKnownAscii);
    for (const binding of this.lookups) if (clears(binding.read(cells))) this.clearing.add(binding);
    for (const check of this.repeatChecks) check.observe(cells);
  }

  public async conclude(): Promise<Profiled> {
    const { warnings, notes, ...found } = await this.table.conclude();
    const { source } = this;
    const lettersOf = (column: string): string => source.cellAt?.(column, 1)?.slice(0, -1) ?? '';
    const profile = {
      ...found,
      sheet: source.sheet ? { name: source.sheet, letters: source.header.map(lettersOf) } : undefined,
      layout: this.bindings[0]?.layout ?? null,
      clearing: [...this.clearing].map(({ column }) => column),
      distinct: this.repeatChecks.filter(({ keys }) => keys.areDistinct()).map(({ binding }) => binding.field.name),
    };
    return { profile, warnings, notes };
  }
}

const clears = (raw: string): boolean => raw.includes('#') && raw.trim().toUpperCase() === CLEAR;
