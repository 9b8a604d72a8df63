import type { Binding } from '../columns/binding.js';
import { BadCell } from '../values/badCell.js';

/** Computes once for each row, however often a row is asked about. */
export function oncePerRow<Result>(compute: (cells: string[]) => Result): (cells: string[]) => Result {
  let lastCells: string[] | undefined;
  let result: Result;
  return (cells) => {
    if (cells !== lastCells) result = compute((lastCells = cells));
    return result;
  };
}

/** The parts of a binding whose text is computed, and may fail. */
export function computed(compute: (cells: string[]) => string | BadCell): Pick<Binding, 'read' | 'check'> {
  const resultOf = oncePerRow(compute);
  return {
    read(cells) {
      const result = resultOf(cells);
      return result instanceof BadCell ? '' : result;
    },
    check(cells) {
      const result = resultOf(cells);
      return result instanceof BadCell ? result : undefined;
    },
  };
}
