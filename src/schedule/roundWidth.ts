/** What a deal gave: `handRows` to each of `width` hands on average, out of `rowsLeft`. */
export type Deal = { columns: number; width: number; rowsLeft: number; handRows: number };

/** What is left to send, and what the org and the step allow. */
export type RoundTerms = { rowsLeft: number; batchesLeft: number; workers: number; gapRows: number; mostRows: number };

/** A hand's rows fall with this power of the width for each column. It would be 1 if the keys stayed where they fell. */
const STEEPNESS = 0.75;
/** For hands of one size, the width falls with this power of the rows left, divided by the columns. */
const NARROWING = 0.8;
const MOST_GROWTH = 1.25;
/** A round saves most rows a second when its batches run for this share of the gap for each column. */
const RUN_SHARE = 0.3;
/** A round's width, as a multiple of the mean width of the rounds from it on. */
const EARLY_SHARE = 1.25;

/** Wider rounds have smaller batches, and so spend more of their time and of the budget on gaps. */
export function widthAfter(last: Deal, { rowsLeft, batchesLeft, workers, gapRows, mostRows }: RoundTerms): number {
  const fastest = Math.min(gapRows * last.columns * RUN_SHARE, rowsLeft / 4);
  // Where the budget needs larger batches, they cost least in the wide rounds, which come first.
  const beyond = Math.max(rowsLeft / Math.max(batchesLeft, 1) - fastest, 0);
  const wanted = Math.min(fastest + beyond * EARLY_SHARE, mostRows);
  if (rowsLeft <= Math.max(wanted, gapRows / 2)) return 1;
  const growth = (handRowsAfter(last, rowsLeft, last.width) / wanted) ** (1 / (STEEPNESS * last.columns));
  return Math.max(Math.min(Math.round(last.width * Math.min(growth, MOST_GROWTH)), workers), 1);
}

/** How many rounds would follow from a first deal, and the rows of one hand from each. */
export function foretell(first: Deal, terms: RoundTerms): { rounds: number; handRows: number } {
  const all = { rounds: 0, handRows: 0 };
  for (let { rowsLeft, batchesLeft } = terms; rowsLeft >= 1; all.rounds++) {
    const width = widthAfter(first, { ...terms, rowsLeft, batchesLeft });
    const rows = Math.min(Math.max(handRowsAfter(first, rowsLeft, width), 1), terms.mostRows, rowsLeft / width);
    all.handRows += rows;
    rowsLeft -= rows * width;
    batchesLeft -= width;
  }
  return all;
}

function handRowsAfter(last: Deal, rowsLeft: number, width: number): number {
  const sameSizeWidth = last.width * (rowsLeft / last.rowsLeft) ** (NARROWING / last.columns);
  return width === 1 ? rowsLeft : last.handRows * (sameSizeWidth / width) ** (STEEPNESS * last.columns);
}
