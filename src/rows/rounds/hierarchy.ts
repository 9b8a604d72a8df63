import { isValue } from '../../mapping/matchKey.js';
import type { Column, StepRows } from '../stepRows.js';
import { isSelfLink } from './pass.js';

/** Each level is a round trip to the org, so a deeper hierarchy is cut and joined again by the second pass. */
const MOST_LEVELS = 12;

type Link = { canWait: boolean; /** 1 + the first row of the parent's record. */ parentOf: Uint32Array };

/** Rows that refer to rows of the same step. They load level by level, so that no child is saved without its parent. */
export class Hierarchy {
  /** Records whose optional links are left for the second pass, by their first row. */
  private readonly cut: Uint8Array;

  private constructor(
    private readonly links: Link[],
    count: number,
    private readonly rowsOfRecord: (first: number) => number[],
  ) {
    this.cut = new Uint8Array(count);
    const levels = new Uint8Array(count);
    for (let row = 0; row < count; row++) if (levels[row] === 0) this.level(row, levels);
  }

  public static async of(
    rows: StepRows,
    firstOf: (row: number) => number,
    rowsOfRecord: (first: number) => number[],
  ): Promise<Hierarchy | undefined> {
    const links: Link[] = [];
    for (const column of rows.columns) {
      const key = column.parents.find((parent) => parent.rows === rows)?.key;
      // An update cannot make the record that it matches on, so such a parent is in the org already.
      if (!key || column.isDeferred || isMatchedOn(rows, column)) continue;
      const index = await rows.indexBy(key);
      const parentOf = new Uint32Array(rows.count);
      await rows.file.scan((cells, row) => {
        const value = column.valueOf(cells, row);
        const parent = isValue(value) ? index.last(key.match(value), false) : -1;
        if (parent >= 0) parentOf[row] = firstOf(parent) + 1;
      }, rows.isKept);
      links.push({ canWait: isSelfLink(rows, column), parentOf });
    }
    return links.length > 0 ? new Hierarchy(links, rows.count, rowsOfRecord) : undefined;
  }

  public isCut(first: number): boolean {
    return this.cut[first] === 1;
  }

  /** The first rows of the records that must be settled before the one that starts at `first` is sent. */
  public parentsOf(first: number): number[] {
    const links = this.isCut(first) ? this.links.filter((link) => !link.canWait) : this.links;
    return this.rowsOfRecord(first).flatMap((row) =>
      links.map((link) => link.parentOf[row] - 1).filter((parent) => parent >= 0),
    );
  }

  /** Depth first, without recursion, since a chain may be a million rows long. */
  private level(start: number, levels: Uint8Array): void {
    const VISITING = 255;
    for (const stack = [start]; stack.length > 0;) {
      const row = stack.at(-1) as number;
      levels[row] = VISITING;
      const parents = this.parentsOf(row);
      const unvisited = parents.find((parent) => levels[parent] === 0);
      if (unvisited !== undefined) {
        stack.push(unvisited);
        continue;
      }
      // A parent that is still being visited closes a circle.
      const level = 1 + parents.reduce((deepest, parent) => Math.max(deepest, levels[parent]), 0);
      if (level > MOST_LEVELS) this.cut[row] = 1;
      levels[row] = level > MOST_LEVELS ? 1 : level;
      stack.pop();
    }
  }
}

const isMatchedOn = ({ step, identity }: StepRows, column: Column): boolean =>
  step.operation === 'update' && column.lookup?.by.name === identity?.field.name;
