import { causeOf } from '../../store/causes.js';

const FEWEST_ROWS = 1000;
const FEWEST_LOCK_GROUPS = 10;
/** A user who resumes without mending anything may know better, so each stop lets the next go this much further. */
const PATIENCE_FACTOR = 30;

/** Notices a step whose rows all fail for one cause, whatever their parents. */
export class FailureWatch {
  public example = '';

  private readonly rowsByCause = new Map<string, number>();
  private readonly lockGroups = new Set<number>();
  private rows = 0;
  private isOver: boolean;

  public constructor(
    hasSavedRows: boolean,
    private readonly earlierStops: number,
  ) {
    this.isOver = hasSavedRows;
  }

  public get looksHopeless(): boolean {
    const mostAlike = Math.max(0, ...this.rowsByCause.values());
    const enough = FEWEST_ROWS * PATIENCE_FACTOR ** this.earlierStops;
    return (
      !this.isOver && mostAlike >= Math.max(enough, this.rows * 0.95) && this.lockGroups.size >= FEWEST_LOCK_GROUPS
    );
  }

  public sawSavedRow(): void {
    this.isOver = true;
  }

  public sawFailure(error: string, lockGroup: number): void {
    if (this.isOver) return;
    const cause = causeOf(error);
    this.rowsByCause.set(cause, (this.rowsByCause.get(cause) ?? 0) + 1);
    if ((this.rowsByCause.get(cause) as number) > ++this.rows / 2) this.example = error;
    if (this.lockGroups.size < FEWEST_LOCK_GROUPS) this.lockGroups.add(lockGroup);
    if (this.rowsByCause.size > 100) this.isOver = true;
  }
}
