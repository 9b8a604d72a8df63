import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { type Binding, CLEAR } from '../mapping/columns/binding.js';
import { isExport } from '../mapping/columns/exportedColumns.js';
import type { Layout } from '../mapping/columns/layout.js';
import { type ColumnFormats, TableProfile } from '../mapping/values/tableProfile.js';
import type { Step } from '../model/plan.js';
import type { RowSource } from '../source/rowSource.js';
import { writeRowFile } from '../store/rowFile.js';
import type { StoredRows } from '../store/runRecord.js';
import { RepeatCheck } from './repeatCheck.js';

/** What was learned from seeing all of a step's rows. */
export type StepProfile = {
  formats: ColumnFormats;
  /** Lookup columns that clear the lookup in some row. */
  clearing: string[];
  /** Key fields in which no value repeats. */
  distinct: string[];
  hasCurrencySigns?: boolean;
  /** Columns with many suspect cells, and with #N/A, which are to be held against their records before the run. */
  toCompare?: Record<'suspects' | 'clears', string[]>;
  /** Null until the columns are bound, and absent from what 0.1.0 stored. */
  layout?: Layout | null;
};

export const profileOf = ({ profile }: StoredRows): StepProfile => profile as StepProfile;

/** A prime, so that rows of several lines each meet it too. */
const LINES_BETWEEN_LOOKS = 1009;

/** Copies `source` into a row file at `path`, and decides how its columns are read. */
export async function readStep(
  step: Step,
  source: RowSource,
  bindings: Binding[],
  path: string,
  signal?: AbortSignal,
): Promise<{ stored: Omit<StoredRows, 'fileName'>; warnings: string[]; notes: string[] }> {
  const tableProfile = new TableProfile(step, bindings, isExport(source));
  const lookups = bindings.filter(({ lookup }) => lookup);
  const clearing = new Set(step.blankClears ? lookups : []);
  const repeatChecks = RepeatCheck.forKeys(step, bindings);
  const sums = [0, 0];
  const rowFile = await writeRowFile(path, source.header.length, async (append) =>
    source.read((cells, line) => {
      if (line % LINES_BETWEEN_LOOKS === 0) signal?.throwIfAborted();
      tableProfile.observe(cells, line);
      for (const binding of lookups) if (clears(binding.read(cells))) clearing.add(binding);
      for (const check of repeatChecks) check.observe(cells);
      // Sums, so that the same rows in another order are still the same rows.
      const hash = crc32(append(cells, line));
      sums[0] = (sums[0] + hash) | 0;
      sums[1] = (sums[1] + Math.imul(hash, hash >>> 15)) | 0;
    }),
  );
  const { formats, hasCurrencySigns, toCompare, warnings, notes } = await tableProfile.conclude();
  const profile: StepProfile = {
    formats,
    hasCurrencySigns,
    toCompare,
    layout: bindings[0]?.layout ?? null,
    clearing: [...clearing].map(({ column }) => column),
    distinct: repeatChecks.filter(({ keys }) => keys.areDistinct()).map(({ binding }) => binding.field.name),
  };
  const blanks = source.header.map(() => '');
  const targets = bindings.map((binding) => [binding.field.name, binding.read(blanks)]);
  const load = [
    step.object.toLowerCase(),
    step.operation,
    step.externalId?.toLowerCase() ?? step.matchOn,
    targets,
    rowFile.count,
    sums,
  ];
  const fingerprint = createHash('sha256').update(JSON.stringify(load)).digest('hex');
  return { stored: { header: source.header, count: rowFile.count, fingerprint, profile }, warnings, notes };
}

const clears = (raw: string): boolean => raw.includes('#') && raw.trim().toUpperCase() === CLEAR;
