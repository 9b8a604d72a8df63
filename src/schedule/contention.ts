const WINDOW = 8;
const FIRST_PATIENCE = 8;

/** Narrows the parallelism while many batches fail on locks that the data does not show, and widens it again. */
export class Contention {
  public limit = Infinity;
  /** The narrowest that the load had to go. */
  public narrowest = Infinity;

  private changedAt = -Infinity;
  private recent: boolean[] = [];
  private cleanInARow = 0;
  private patience = FIRST_PATIENCE;
  private isProbing = false;

  public record(batch: { cutAt: number; hitLocks: boolean }, workers: number, now: number): void {
    // Batches that were cut under another limit say nothing about this one.
    if (batch.cutAt <= this.changedAt) return;
    this.recent = [...this.recent.slice(1 - WINDOW), batch.hitLocks];
    this.cleanInARow = batch.hitLocks ? 0 : this.cleanInARow + 1;

    if (this.recent.filter(Boolean).length >= 3 && this.limit > 1) {
      if (this.isProbing) this.patience *= 3;
      this.change(Math.max(1, Math.floor(Math.min(this.limit, workers) / (this.isProbing ? 2 : 3))), false, now);
      this.narrowest = Math.min(this.narrowest, this.limit);
    } else if (this.limit < Infinity && this.cleanInARow >= Math.max(this.patience, this.limit)) {
      this.change(this.limit * 2 >= workers ? Infinity : this.limit * 2, true, now);
    }
  }

  private change(limit: number, isProbing: boolean, now: number): void {
    [this.limit, this.isProbing, this.changedAt] = [limit, isProbing, now];
    [this.recent, this.cleanInARow] = [[], 0];
  }
}
