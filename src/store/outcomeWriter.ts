import { OutcomeList } from '../model/outcome.js';

const MOST_IN_A_COMMIT = 10_000;

/** Stores any number of outcomes, a piece at a time. The last piece waits for `commit`. */
export class OutcomeWriter {
  private list = new OutcomeList();

  public constructor(private readonly store: { commit(list: OutcomeList): void }) {}

  public settle(row: number, outcome: number, id?: string, error?: string): void {
    this.list.add(row, outcome, id, error);
    if (this.list.rows.length >= MOST_IN_A_COMMIT) this.commit();
  }

  public commit(): void {
    if (this.list.rows.length > 0) this.store.commit(this.list);
    this.list = new OutcomeList();
  }
}
