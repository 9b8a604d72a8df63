import { join } from 'node:path';
import { type ReportedOutcome } from '../model/outcome.js';
import { RESULT_COLUMNS, RESULT_SUFFIXES, resultFileName } from '../model/resultFile.js';
import { profileOf } from '../rows/readStep.js';
import { placeOf, RESULT_ID } from '../source/resultColumns.js';
import { keptText } from '../source/typedCell.js';
import { OWNER_ONLY } from '../store/database.js';
import { type OpenOutput } from '../store/outputSet.js';
import type { StoredRows } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { cellText } from './cellText.js';
import { resultsOfStep } from './resultRows.js';
import { isAsARunHasIt } from './unmarkedResults.js';

export type ResultFile = { step: string; outcome: ReportedOutcome; path: string; rows: number };

/** Writes every row of the run, in input order, to the file for its outcome. */
export async function fillResultFiles(open: OpenOutput, store: RunStore, folder: string): Promise<ResultFile[]> {
  const files: ResultFile[] = [];
  for (const [index, { rows }] of store.record.steps.entries()) {
    if (rows) files.push(...(await fillStep(open, store, index, rows, folder)));
  }
  return files;
}

async function fillStep(
  open: OpenOutput,
  store: RunStore,
  index: number,
  stored: StoredRows,
  folder: string,
): Promise<ResultFile[]> {
  const step = store.record.plan.steps[index].name;
  const [resultOf, rowFile] = [resultsOfStep(store, index), store.rowFile(stored)];
  // The input may itself be a result file, whose Ids go on in the same column.
  const inputId = placeOf(stored.header, RESULT_ID);
  const own = stored.header.filter((_, column) => column !== inputId);
  const header = [...own, ...RESULT_COLUMNS];
  const separators = own.map((name) => profileOf(stored).formats[name]?.decimalSeparator);
  // Excel reads a file without the mark in the computer's own code page, which only ASCII survives.
  const mark = rowFile.isAscii() && /^[ -~]*$/.test(header.join('')) ? '' : '\ufeff';
  // In every row, so that it outlasts sorting, deleting and pasting.
  const origin = `${store.id},${store.record.org.id}`;

  const outputs = (Object.keys(RESULT_SUFFIXES) as ReportedOutcome[]).map((outcome) => {
    const path = join(folder, resultFileName(step, outcome));
    const isUnedited = async (): Promise<boolean> => isAsARunHasIt(store.state, path, step, outcome);
    const output = open(path, { flag: '--output-dir', mode: OWNER_ONLY.file, isUnedited });
    output.write(`${mark}${header.map(cellText).join(',')}\n`);
    return { file: { step, outcome, path, rows: 0 }, output };
  });
  const outputFor = Object.fromEntries(outputs.map((each) => [each.file.outcome, each]));
  await rowFile.scan((cells, row, line) => {
    const { outcome, id, created, error } = resultOf(row);
    const givenId = inputId < 0 ? '' : cells.splice(inputId, 1)[0];
    let text = '';
    for (let at = 0; at < cells.length; at++) text += `${cellText(keptText(cells[at], separators[at]))},`;
    const record = id === undefined ? `${cellText(keptText(givenId))},` : `${id},${created}`;
    const { file, output } = outputFor[outcome];
    output.write(`${text}${line},${record},${cellText(error)},${origin}\n`);
    file.rows++;
  });
  for (const { file, output } of outputs) {
    // A file from an earlier look at the run would now mislead.
    output.isDropped = file.rows === 0 && file.outcome !== 'succeeded' && file.outcome !== 'failed';
    output.finish();
  }
  return outputs.filter(({ output }) => !output.isDropped).map(({ file }) => file);
}
