import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Binding } from '../mapping/columns/binding.js';
import type { Layout } from '../mapping/columns/layout.js';
import { learnFromRows } from '../mapping/shaping/learnFromRows.js';
import type { Scan, Shaping } from '../mapping/shaping/shaping.js';
import { StrayRows } from '../mapping/values/strayRows.js';
import type { Step } from '../model/plan.js';
import type { RowSource } from '../source/rowSource.js';
import { writeRowFile } from '../store/rowFile.js';
import type { StoredRows } from '../store/runRecord.js';
import { replaceOwners } from './fallbackOwner.js';
import { type Profiled, type StepProfile, StepProfiler } from './stepProfiler.js';

export type { StepProfile };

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
  // Shaping needs all the rows before it can give any value, so a step that has it is profiled from the copy.
  const { shaping, layout } = bindings[0] ?? {};
  const plainProfiler = shaping ? undefined : new StepProfiler(step, source, bindings);
  const strayRows = new StrayRows(step, source.header);
  const sums = [0, 0];
  const rowFile = await writeRowFile(path, source.header.length, async (append) =>
    source.read((cells, line) => {
      if (line % LINES_BETWEEN_LOOKS === 0) signal?.throwIfAborted();
      const text = append(cells, line);
      strayRows.observe(cells, line);
      // One look at the whole row spares one at each cell.
      plainProfiler?.observe(cells, line, Buffer.byteLength(text) === text.length);
      // Sums, so that the same rows in another order are still the same rows.
      const hash = crc32(text);
      sums[0] = (sums[0] + hash) | 0;
      sums[1] = (sums[1] + Math.imul(hash, hash >>> 15)) | 0;
    }),
  );
  const scan: Scan = async (visit) =>
    rowFile.scan((cells, _, line) => {
      if (line % LINES_BETWEEN_LOOKS === 0) signal?.throwIfAborted();
      visit(cells, line);
    });
  const { profile, warnings, notes } = await strayRows
    .refuse(source.sheet ? source.name : step.file, bindings, scan)
    .then(
      async () => plainProfiler?.conclude() ?? profileShaped(step, source, shaping as Shaping, layout as Layout, scan),
    )
    .finally(() => rowFile.close());
  const blanks = source.header.map(() => '');
  const targets = bindings.map((binding) => [binding.field.name, binding.usesClock ? '' : binding.read(blanks)]);
  const load = [
    step.object.toLowerCase(),
    step.operation,
    step.externalId?.toLowerCase() ?? step.matchOn,
    targets,
    rowFile.count,
    sums,
    ...(shaping ? [step.filter, step.formulas] : []),
  ];
  const fingerprint = createHash('sha256').update(JSON.stringify(load)).digest('hex');
  return { stored: { header: source.header, count: rowFile.count, fingerprint, profile }, warnings, notes };
}

async function profileShaped(
  step: Step,
  source: RowSource,
  shaping: Shaping,
  layout: Layout,
  scan: Scan,
): Promise<Profiled> {
  const { bindings, notes } = await replaceOwners(await learnFromRows(shaping, layout, scan), scan);
  const profiler = new StepProfiler(step, source, bindings);
  await scan((cells, line) => bindings[0].shaping?.keeps(cells) && profiler.observe(cells, line));
  const profiled = await profiler.conclude();
  return { ...profiled, notes: [...profiled.notes, ...notes] };
}
