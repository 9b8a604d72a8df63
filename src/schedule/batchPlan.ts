import type { RowGroup } from './work.js';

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

/** How a batch is filled, given the row group that it starts with. */
export type BatchPlan = {
  wanted: number;
  /** It takes no further row group once it has this many rows. */
  enough: number;
  /** With fewer rows it is better to wait for a batch in flight to free some keys. */
  worthSending: number;
  /** How many rows of a further row group join it when it holds `held`. */
  roomFor(group: RowGroup, held: number): number;
};

export function planBatch(first: RowGroup, sizes: BatchSizes, budgetIsFirm: boolean): BatchPlan {
  if (first.retry?.pieceRows)
    return { wanted: Math.min(first.retry.pieceRows, sizes.most), enough: 1, worthSending: 0, roomFor: () => 0 };
  if (first.turn) {
    const wanted = Math.min(first.rows.length, sizes.most);
    return { wanted, enough: 1, worthSending: wanted / 2, roomFor: () => 0 };
  }
  return first.oversized
    ? planPartitioned(first, first.oversized, sizes)
    : planWholeLockGroups(first, sizes, budgetIsFirm);
}

/** A lock group is split only when it is a chain, or when the budget needs fuller batches. */
function planWholeLockGroups(
  { rows, partitions, retry }: RowGroup,
  sizes: BatchSizes,
  budgetIsFirm: boolean,
): BatchPlan {
  const goesWhole = partitions.length > 0 && (rows.length >= sizes.critical || rows.length <= sizes.usual * 1.5);
  const wanted = goesWhole ? Math.min(Math.max(rows.length, sizes.usual), sizes.most) : sizes.usual;
  return {
    wanted,
    enough: wanted,
    worthSending: budgetIsFirm && !retry ? sizes.least : 0,
    roomFor: (group, held) =>
      group.oversized && held >= sizes.least ? 0 : fitting(group, wanted - held, sizes.most - held, held < sizes.least),
  };
}

/** A part of an oversized group goes alone when it can, since each further part takes partitions from other batches. */
function planPartitioned(first: RowGroup, oversized: NonNullable<RowGroup['oversized']>, sizes: BatchSizes): BatchPlan {
  const hotPartition = first.partitions.find((partition) => partition.hot);
  const natural = hotPartition ? Math.max(first.rows.length, sizes.efficient) : first.rows.length;
  const wanted = Math.ceil(
    Math.min(Math.max(Math.min(natural, oversized.mostRows), oversized.plannedRows, sizes.least), sizes.most),
  );
  const least = Math.max(oversized.leastRows, sizes.least);
  return {
    wanted,
    enough: hotPartition || oversized.mostRows < Infinity ? wanted : Math.min(wanted, least),
    worthSending: oversized.leastRows / 2,
    roomFor: (group, held) => {
      const takesOtherPartitions =
        group.oversized && group.partitions.length > 0 && !(hotPartition && group.partitions.includes(hotPartition));
      return takesOtherPartitions && held >= least ? 0 : fitting(group, wanted - held, sizes.most - held, held < least);
    },
  };
}

function fitting(group: RowGroup, room: number, mostRoom: number, maySplit: boolean): number {
  if (group.retry?.pieceRows || group.turn) return 0;
  if (group.rows.length <= Math.min(room * 2, mostRoom)) return group.rows.length;
  return group.partitions.length === 0 || maySplit ? room : 0;
}
