import { KeyDeck } from './keyDeck.js';
import type { OversizedGroup } from './keyPartitions.js';
import { RoundGap } from './roundGap.js';
import { foretell, widthAfter } from './roundWidth.js';
import {
  type BatchLimits,
  CHUNK_ROWS,
  type DealTerms,
  GAP_ROWS,
  type Layout,
  type RowGroup,
  USUAL_WORKERS,
  WIDEST,
} from './work.js';

/** Numbers that a deck may hold, at four bytes each. */
const LARGEST_DECK = 15_000_000;
/** What it costs that a round lasts as long as its largest hand. */
const UNEVEN_HANDS = 1.1;
/** Deals after the first, to find the width of the first round. */
const TRIAL_DEALS = 2;
/** Rounds for which the org's workers are taken to be as few as when batches last waited for one. */
const SATURATED_ROUNDS = 12;

/**
 * Deals the keys afresh for each round. Fixed partitions need a batch for every way to combine them, but a key with
 * few rows is in only some of those, and can go where it has most rows left. `fixed` is what fixed partitions give.
 */
export function dealtRounds(
  oversized: OversizedGroup,
  { rows: mostRows, parallel }: BatchLimits,
  budget: number,
  fixed: { width: number; groupsOf(rows: Uint32Array, budget: number): RowGroup[] },
): Layout | undefined {
  const { rows, columns, shared } = oversized;
  if (shared.weights.reduce((sum, weight) => sum + weight * columns, 0) > LARGEST_DECK) return undefined;
  const deck = new KeyDeck(oversized);
  let [rowsLeft, batchesLeft, saturatedFor, widest] = [rows.length, budget, 0, 0];
  const usual = { rowsLeft, batchesLeft, workers: Math.min(USUAL_WORKERS, parallel), gapRows: GAP_ROWS, mostRows };
  let last = deck.deal(usual.workers);
  for (let trial = 0; trial < TRIAL_DEALS && widthAfter(last, usual) !== last.width; trial++)
    last = deck.deal(widthAfter(last, usual));
  const gap = new RoundGap();

  const roundAfter = (before: RowGroup[], hands: Uint32Array[]): RowGroup[] => {
    const after = before.map(({ partitions }) => partitions[0]);
    const round = hands.map((hand) => ({
      rows: hand,
      partitions: [{ rowsLeft: hand.length }],
      turn: { after, rowsBehind: rowsLeft },
    }));
    for (const hand of hands) rowsLeft -= hand.length;
    batchesLeft -= hands.length;
    widest = Math.max(widest, hands.length);
    const deal = (terms: DealTerms): RowGroup[] | undefined =>
      round.some((group) => group.rows.length > 0) ? undefined : nextAfter(round, terms);
    return rowsLeft === 0 ? round : [...round, { rows: deck.rowsLeft, partitions: [], deal }];
  };

  const nextAfter = (round: RowGroup[], terms: DealTerms): RowGroup[] => {
    saturatedFor = terms.isSaturated ? SATURATED_ROUNDS : saturatedFor - 1;
    // A round that is wider than the org takes twice as long, so they widen only while all of one has run at once.
    const known = Math.max(terms.workers, USUAL_WORKERS);
    const hoped = terms.workers < widest ? known : WIDEST;
    const workers = Math.min(saturatedFor > 0 ? terms.workers : hoped, terms.parallel);
    // An org this narrow is kept busy by fixed partitions, whose batches need not wait for a whole round.
    const isNarrow = workers < Math.min(fixed.width, USUAL_WORKERS) * 0.8;
    // Tiny batches would take a deal, and so a pass over all rows, for every few of them.
    if (isNarrow || terms.mostRows < CHUNK_ROWS) return fixed.groupsOf(deck.rowsLeft, Math.max(batchesLeft, 1));

    const gapRows = gap.measure(terms, last.handRows);
    let width = widthAfter(last, { rowsLeft, batchesLeft, workers, gapRows, mostRows: terms.mostRows });
    // A single hand always has rows.
    while ((last = deck.deal(width)).handRows === 0) width = Math.ceil(width / 2);
    // Batches that may find no worker are short, since the round would wait for them.
    const hands = deck.take((hand) => Math.min(terms.mostRows, hand < known ? Infinity : Math.ceil(gapRows)));
    return roundAfter(round, hands);
  };

  if (last.handRows === 0) return undefined;
  const { rounds, handRows } = foretell(last, usual);
  const busiestKey = shared.weights.reduce((most, weight) => Math.max(most, weight));
  const hands = deck.take(() => mostRows);
  return {
    groups: roundAfter([], hands),
    rowsInTurn: rounds * GAP_ROWS + Math.max(handRows * UNEVEN_HANDS, busiestKey * 1.5),
  };
}
