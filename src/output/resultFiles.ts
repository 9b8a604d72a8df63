import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { csvLine } from '../salesforce/csv.js';
import { escapeFormula } from '../source/formulaEscape.js';
import { FileWriter } from '../store/lineFile.js';
import { CREATED, hasRecord, type ReportedOutcome, reportedOutcomeOf } from '../model/outcome.js';
import type { StoredRows } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { messages } from './messages.js';

export type ResultFile = { step: string; outcome: ReportedOutcome; path: string; rows: number };

const SUFFIXES: Record<ReportedOutcome, string> = {
  succeeded: 'success',
  failed: 'failed',
  unprocessed: 'unprocessed',
  unknown: 'unknown',
};
const RESULT_COLUMNS = ['sf__Line', 'sf__Id', 'sf__Created', 'sf__Error'];

/** Writes every row of the run, in input order, to the file for its outcome. */
export async function writeResultFiles(store: RunStore, folder: string): Promise<ResultFile[]> {
  const files: ResultFile[] = [];
  try {
    mkdirSync(folder, { recursive: true });
    for (const [index, { rows }] of store.record.steps.entries()) {
      if (rows) files.push(...(await writeStep(store, index, rows, folder)));
    }
  } catch (error) {
    // Windows refuses to replace a file that Excel has open.
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? messages.createError('error.resultFiles', [folder, message]) : error;
  }
  return files;
}

async function writeStep(store: RunStore, index: number, stored: StoredRows, folder: string): Promise<ResultFile[]> {
  const step = store.record.plan.steps[index].name;
  const [outcomes, rowFile] = [store.outcomes(index), store.rowFile(stored)];
  const inFlight = rowsInFlight(store, index, stored.count);
  const inFlightNote = messages.getMessage('results.inFlight');
  // The input may itself be a result file, whose Ids go on in the same column.
  const inputId = stored.header.findIndex((name) => name.toLowerCase() === 'sf__id');
  const header = [...stored.header.filter((_, column) => column !== inputId).map(escapeFormula), ...RESULT_COLUMNS];
  // Excel reads a file without the mark in the computer's own code page, which only ASCII survives.
  const mark = rowFile.isAscii() && /^[ -~]*$/.test(header.join('')) ? '' : '\ufeff';

  const outputs = Object.entries(SUFFIXES).map(([outcome, suffix]) => {
    const path = join(folder, `${step}-${suffix}.csv`);
    return {
      file: { step, outcome: outcome as ReportedOutcome, path, rows: 0 },
      writer: new FileWriter(`${path}.part`),
    };
  });
  const files = outputs.map(({ file }) => file);
  const outputFor = Object.fromEntries(outputs.map((output) => [output.file.outcome, output]));
  try {
    for (const { writer } of outputs) writer.write(mark + csvLine(header));
    await rowFile.scan((cells, row, line) => {
      const outcome = outcomes.byRow[row];
      const givenId = inputId < 0 ? '' : cells.splice(inputId, 1)[0];
      for (let column = 0; column < cells.length; column++) cells[column] = escapeFormula(cells[column]);
      const [id, created] = hasRecord(outcome)
        ? [outcomes.idOf(row), String((outcome & CREATED) > 0)]
        : [escapeFormula(givenId), ''];
      cells.push(String(line), id, created, inFlight[row] ? inFlightNote : escapeFormula(outcomes.errorOf(row)));
      const { file, writer } = outputFor[inFlight[row] ? 'unknown' : reportedOutcomeOf(outcome)];
      writer.write(csvLine(cells));
      file.rows++;
    });
    for (const { writer } of outputs) writer.finish();
  } catch (error) {
    for (const { writer } of outputs) writer.close();
    removeParts(files);
    throw error;
  }
  for (const { writer } of outputs) writer.close();
  return putInPlace(files);
}

function putInPlace(files: ResultFile[]): ResultFile[] {
  try {
    return files.filter(({ path, rows, outcome }) => {
      const isKept = rows > 0 || outcome === 'succeeded' || outcome === 'failed';
      // A file from an earlier look at the run would now mislead.
      if (isKept) renameSync(`${path}.part`, path);
      else rmSync(path, { force: true });
      return isKept;
    });
  } finally {
    removeParts(files);
  }
}

function removeParts(files: ResultFile[]): void {
  for (const { path } of files) rmSync(`${path}.part`, { force: true });
}

function rowsInFlight(store: RunStore, index: number, count: number): Uint8Array {
  const marks = new Uint8Array(count);
  for (const { step, manifest } of store.journal.unsettled()) {
    if (step !== index || manifest.isLinking) continue;
    for (const first of manifest.rows) for (const row of manifest.merged[first] ?? [first]) marks[row] = 1;
  }
  return marks;
}
