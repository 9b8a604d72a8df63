import { BigNumber } from 'bignumber.js';

/** The exact sum of an amount field, over the records to which the run sent a value. */
export class AmountTotal {
  private sent = new BigNumber(0);
  /** What the org holds beyond that. Most amounts agree, and so are added only once. */
  private surplus = new BigNumber(0);

  public get sums(): { sent: string; stored: string } {
    return { sent: this.sent.toFixed(), stored: this.sent.plus(this.surplus).toFixed() };
  }

  /** A blank is ''. */
  public add(sent: string, stored: string): void {
    if (sent !== '') this.sent = this.sent.plus(sent);
    if (stored !== sent) this.surplus = this.surplus.plus(stored || 0).minus(sent || 0);
  }
}
