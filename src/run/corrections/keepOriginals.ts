import { type Binding, valueField } from '../../mapping/columns/binding.js';
import { hasRecord } from '../../model/outcome.js';
import type { Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { count } from '../../model/text.js';
import { profileOf } from '../../rows/readStep.js';
import { keptText, numberIn } from '../../source/typedCell.js';
import type { StoredStep } from '../../store/storedSteps.js';
import { type Correction, type Corrections, isSentAgain } from './correction.js';
import { messages } from './messages.js';
import { type Change, rewritesAmong } from './rewrittenCells.js';

type PlacedChange = Change & {
  line: number;
  column: number;
  original: string;
  isInsisted: boolean;
  isTooLate: boolean;
};

/** Puts back into `corrections` the cells that only a spreadsheet has changed, or that are saved. Gives the summary's notes. */
export async function keepOriginals(
  { store, index, step, stored }: StoredStep,
  bindings: Binding[],
  corrections: Corrections,
  order: Step['dateFormat'],
): Promise<string[]> {
  const facts = stored.header.map((name) => {
    const binding = bindings.find(({ column }) => column === name);
    return { ...profileOf(stored).formats[name], field: binding && valueField(binding) };
  });
  // A row that failed in its second pass sends nothing again but lookups.
  const isSentOnce = stored.header.map((name, place) => {
    const readers = bindings.filter(({ column, shapedFrom }) => column === name || shapedFrom?.includes(place));
    return readers.length > 0 && readers.every(({ field }) => field.type !== 'reference');
  });
  const changes: PlacedChange[] = [];
  const settledLines = new Set<number>();
  const { byRow } = store.outcomes(index);
  await store.rowFile(stored).scan((originals, row, line) => {
    const { cells, isTyped } = corrections.get(line) ?? {};
    cells?.forEach((cell, column) => {
      const original = originals[column];
      if (cell === original) return;
      const [before, text] = [original, cell].map((each) => keptText(each, facts[column].decimalSeparator));
      // The result file had only the text of a typed cell.
      if (text === before) return void (cells[column] = original);
      const isInsisted = text.startsWith("'");
      const after = isInsisted ? text.slice(1) : text;
      const typed = isTyped ? (numberIn(cell) ?? text) : undefined;
      const isTooLate = isSentAgain(byRow[row]) && hasRecord(byRow[row]) && isSentOnce[column];
      changes.push({ before, after, typed, facts: facts[column], line, column, original, isInsisted, isTooLate });
      if (!isSentAgain(byRow[row])) settledLines.add(line);
    });
  });

  const rewrites = new Set(rewritesAmong(changes, order));
  for (const change of changes) {
    const { line, column, original, after, isInsisted, isTooLate } = change;
    const { cells, edits } = corrections.get(line) as Correction;
    const isUndone = isTooLate || (rewrites.has(change) && !isInsisted);
    if (isUndone || rewrites.has(change)) cells[column] = isUndone ? original : after;
    edits[column] = { text: after.trim(), isUndone };
  }
  const kept = [...rewrites].filter(({ line, isInsisted }) => !isInsisted && !settledLines.has(line));
  const leftOut = new Set(
    changes.flatMap((each) => (settledLines.has(each.line) && !rewrites.has(each) ? each.line : [])),
  );

  const notes = [];
  if (kept.length > 0) {
    const [{ line, column, before, after }] = kept;
    const example = [line, stored.header[column], quoted(before), quoted(after)];
    notes.push(messages.getMessage('note.keptCells', [step.name, count(kept.length), ...example]));
  }
  if (leftOut.size > 0)
    notes.push(messages.getMessage('note.notCorrected', [step.name, count(leftOut.size), [...leftOut][0]]));
  const late = changes.filter((each) => each.isTooLate && (each.isInsisted || !rewrites.has(each)));
  if (late.length > 0) {
    const tokens = [step.name, count(late.length), late[0].line, stored.header[late[0].column]];
    notes.push(messages.getMessage('note.savedAlready', tokens));
  }
  return notes;
}
