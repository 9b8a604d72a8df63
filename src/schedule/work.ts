/** Rows to send, and the records that each locks. Rows are numbers; the scheduler never sees their content. */
export type Work = {
  /** In file order. */
  rows: Uint32Array;
  /** Nobody needs that order again, so the scheduler may keep its own in the same memory. */
  mayReorder?: boolean;
  /** One array for each locking column, indexed by row. Equal values are one record, and 0 is none. */
  keys: Int32Array[];
  bytesOf(row: number): number;
};

export type BatchLimits = {
  rows: number;
  bytes: number;
  /** Batches in the org at once. */
  parallel: number;
  /** Batches that the work should take in all. */
  budget: number;
  /** The budget is the user's or the org's limit, not just good manners. */
  budgetIsFirm: boolean;
  /** File order, one batch at a time. */
  serial: boolean;
};

/** Rows that Salesforce saves in one transaction. A smaller batch wastes a worker's time. */
export const CHUNK_ROWS = 200;
/** Rows that a usual org saves in the time from the end of one batch to the start of the next. */
export const GAP_ROWS = 170;
export const USUAL_WORKERS = 25;
/** Batches side by side: the most workers seen in an org, and some to spare while batches wait to be picked up. */
export const WIDEST = 96;

/** Keys that are scheduled as one. While a batch holds a partition, no other batch looks at the partition's rows. */
export type KeyPartition = {
  rowsLeft: number;
  holder?: object;
  /** Some of its rows have been sent, so the rest wait behind them. */
  started?: boolean;
  /** Much heavier than the other partitions of its lock group, so it sets the finish time. */
  hot?: boolean;
  /** In an oversized lock group, the rows that need no other partition. */
  alone?: RowGroup;
};

/** Rows that are best sent together. */
export type RowGroup = {
  rows: Uint32Array;
  partitions: KeyPartition[];
  /** Set for a part of a lock group that is too large to send as one chain. */
  oversized?: { plannedRows: number; leastRows: number; mostRows: number };
  /** Set for rows that came back. With `pieceRows` they go in batches of their own. */
  retry?: { notBefore: number; pieceRows?: number };
  /** Set for a batch that was fixed beforehand. It goes once the rows of the partitions in `after` are back. */
  turn?: { after: KeyPartition[]; rowsBehind: number };
  /** Set for rows that are not in a round yet. Once the next round is due, it gives the groups that replace this one. */
  deal?: (terms: DealTerms) => RowGroup[] | undefined;
};

/** What is known of the org and the step when a round is dealt. */
export type DealTerms = {
  workers: number;
  isSaturated: boolean;
  parallel: number;
  now: number;
  gapMs: number;
  msPerRow?: number;
  mostRows: number;
};

/** One way to cut up an oversized group. In a usual org it takes as long as one worker needs for `rowsInTurn`. */
export type Layout = { groups: RowGroup[]; rowsInTurn: number };
