import { KeyDeck } from './keyDeck.js';
import type { OversizedGroup } from './keyPartitions.js';
import {
  type BatchLimits,
  CHUNK_ROWS,
  type DealTerms,
  GAP_ROWS,
  type Layout,
  type RowGroup,
  USUAL_WORKERS,
} from './work.js';

/** Numbers that a deck may hold, at four bytes each. */
const LARGEST_DECK = 15_000_000;
const WIDEST = 96;
/** Later rounds find fewer rows than the first: about this share, on the whole. */
const LATER_SHARE = 0.6;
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
  let width = Math.ceil(Math.min(fixed.width * 1.7, USUAL_WORKERS, parallel));
  let hands = deck.deal(width, mostRows);
  let [rowsLeft, batchesLeft, saturatedFor] = [rows.length, budget, 0];

  const roundAfter = (before: RowGroup[]): RowGroup[] => {
    const after = before.map(({ partitions }) => partitions[0]);
    const round = hands.map((hand) => ({
      rows: hand,
      partitions: [{ rowsLeft: hand.length }],
      turn: { after, rowsBehind: rowsLeft },
    }));
    rowsLeft -= rowsIn(hands);
    batchesLeft -= hands.length;
    const deal = (terms: DealTerms): RowGroup[] | undefined =>
      round.some((group) => group.rows.length > 0) ? undefined : nextAfter(round, terms);
    return rowsLeft === 0 ? round : [...round, { rows: deck.rowsLeft, partitions: [], deal }];
  };

  const nextAfter = (round: RowGroup[], terms: DealTerms): RowGroup[] => {
    saturatedFor = terms.isSaturated ? SATURATED_ROUNDS : saturatedFor - 1;
    const workers = Math.min(saturatedFor > 0 ? terms.workers : WIDEST, terms.parallel);
    // An org this narrow is kept busy by fixed partitions, whose batches need not wait for a whole round.
    const isNarrow = workers < fixed.width * 0.8;
    // Tiny batches would take a deal, and so a pass over all rows, for every few of them.
    if (isNarrow || terms.mostRows < CHUNK_ROWS) return fixed.groupsOf(deck.rowsLeft, Math.max(batchesLeft, 1));

    // Narrower rounds have larger batches. They cost least in all when a batch runs a little longer than it waits.
    const wanted = Math.max((terms.gapRows ?? GAP_ROWS) * 1.2, CHUNK_ROWS * 0.75, rowsLeft / Math.max(batchesLeft, 1));
    const expected = (rowsIn(hands) / width) * (rowsLeft / (rowsLeft + rowsIn(hands)));
    const fitting = width * Math.min((expected / Math.min(wanted, terms.mostRows)) ** (1 / columns), 1.25);
    width = rowsLeft <= wanted ? 1 : Math.max(Math.min(Math.round(fitting), workers), 1);
    // A single hand always has rows.
    while ((hands = deck.deal(width, terms.mostRows)).length === 0) width = Math.ceil(width / 2);
    return roundAfter(round);
  };

  const busiestKey = shared.weights.reduce((most, weight) => Math.max(most, weight));
  const rounds = rows.length / (rowsIn(hands) * LATER_SHARE);
  const rowsInTurn = rounds * GAP_ROWS + Math.max((rows.length / Math.max(hands.length, 1)) * 1.1, busiestKey * 1.5);
  return rounds * hands.length <= budget * 1.25 ? { groups: roundAfter([]), rowsInTurn } : undefined;
}

const rowsIn = (hands: Uint32Array[]): number => hands.reduce((sum, { length }) => sum + length, 0);
