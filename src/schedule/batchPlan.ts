import type { Cell } from './work.js';

/** How many rows a step's next batch should have, whichever rows it gets. */
export type BatchSizes = {
  /** With fewer, the rest could not fit in a firm budget. */
  required: number;
  /** Fewer would overspend the budget in the long run. */
  least: number;
  usual: number;
  /** More would come near the org's time limit. */
  most: number;
  /** A chain with this many rows left sets the finish time. */
  critical: number;
  /** Enough for the wait between two batches of a chain to matter little. */
  efficient: number;
};

/** How a batch is filled, given the cell that it starts with. */
export type BatchPlan = {
  wanted: number;
  /** It takes no further cell once it has this many rows. */
  enough: number;
  /** With fewer rows it is better to wait for a batch in flight to free some keys. */
  worthSending: number;
  /** How many rows of a further cell join it when it holds `held`. */
  roomFor(cell: Cell, held: number): number;
};

export function planBatch(first: Cell, sizes: BatchSizes, budgetIsFirm: boolean): BatchPlan {
  if (first.retry?.pieceRows)
    return { wanted: Math.min(first.retry.pieceRows, sizes.most), enough: 1, worthSending: 0, roomFor: () => 0 };
  return first.tangle ? planInGrid(first, first.tangle, sizes) : planWholeFamilies(first, sizes, budgetIsFirm);
}

/** A family is split only when it is a chain, or when the budget needs fuller batches. */
function planWholeFamilies({ rows, lanes, retry }: Cell, sizes: BatchSizes, budgetIsFirm: boolean): BatchPlan {
  const goesWhole = lanes.length > 0 && (rows.length >= sizes.critical || rows.length <= sizes.usual * 1.5);
  const wanted = goesWhole ? Math.min(Math.max(rows.length, sizes.usual), sizes.most) : sizes.usual;
  return {
    wanted,
    enough: wanted,
    worthSending: budgetIsFirm && !retry ? sizes.least : 0,
    roomFor: (cell, held) =>
      cell.tangle && held >= sizes.least ? 0 : fitting(cell, wanted - held, sizes.most - held, held < sizes.least),
  };
}

/** A cell of a grid goes alone when it can, since each further cell takes lanes from other batches. */
function planInGrid(first: Cell, tangle: NonNullable<Cell['tangle']>, sizes: BatchSizes): BatchPlan {
  const hotLane = first.lanes.find((lane) => lane.hot);
  const natural = hotLane ? Math.max(first.rows.length, sizes.efficient) : first.rows.length;
  const wanted = Math.ceil(
    Math.min(Math.max(Math.min(natural, tangle.mostRows), tangle.plannedRows, sizes.least), sizes.most),
  );
  const least = Math.max(tangle.leastRows, sizes.least);
  return {
    wanted,
    enough: hotLane || tangle.mostRows < Infinity ? wanted : Math.min(wanted, least),
    worthSending: tangle.leastRows / 2,
    roomFor: (cell, held) => {
      const takesOtherLanes = cell.tangle && cell.lanes.length > 0 && !(hotLane && cell.lanes.includes(hotLane));
      return takesOtherLanes && held >= least ? 0 : fitting(cell, wanted - held, sizes.most - held, held < least);
    },
  };
}

function fitting(cell: Cell, room: number, mostRoom: number, maySplit: boolean): number {
  if (cell.retry?.pieceRows) return 0;
  if (cell.rows.length <= Math.min(room * 2, mostRoom)) return cell.rows.length;
  return cell.lanes.length === 0 || maySplit ? room : 0;
}
