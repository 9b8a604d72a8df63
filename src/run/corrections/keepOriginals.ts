import { type Binding, valueField } from '../../mapping/columns/binding.js';
import type { Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { count } from '../../model/text.js';
import { profileOf } from '../../rows/readStep.js';
import { keptText, numberIn } from '../../source/typedCell.js';
import type { StoredStep } from '../../store/storedSteps.js';
import { type Correction, type Corrections, isSentAgain } from './correction.js';
import { messages } from './messages.js';
import { type Change, rewritesAmong } from './rewrittenCells.js';

type PlacedChange = Change & { line: number; column: number; original: string; isInsisted: boolean };

/** Puts back into `corrections` the cells that only a spreadsheet has changed. Gives the notes for the summary. */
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
  const changes: PlacedChange[] = [];
  const settledLines = new Set<number>();
  const { byRow } = store.outcomes(index);
  await store.rowFile(stored).scan((originals, row, line) => {
    const { cells, isTyped } = corrections.get(line) ?? {};
    cells?.forEach((cell, column) => {
      const original = originals[column];
      if (cell === original) return;
      const [before, text] = [keptText(original), keptText(cell)];
      // The result file had only the text of a typed cell.
      if (text === before) return void (cells[column] = original);
      const isInsisted = text.startsWith("'");
      const after = isInsisted ? text.slice(1) : text;
      const typed = isTyped ? (numberIn(cell) ?? text) : undefined;
      changes.push({ before, after, typed, facts: facts[column], line, column, original, isInsisted });
      if (!isSentAgain(byRow[row])) settledLines.add(line);
    });
  });

  const rewrites = new Set(rewritesAmong(changes, order));
  for (const change of changes) {
    const { line, column, original, after, isInsisted } = change;
    const { cells, edits } = corrections.get(line) as Correction;
    if (rewrites.has(change)) cells[column] = isInsisted ? after : original;
    edits[column] = { text: after.trim(), isUndone: rewrites.has(change) && !isInsisted };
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
  return notes;
}
