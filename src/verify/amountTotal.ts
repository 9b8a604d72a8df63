import { BigNumber } from 'bignumber.js';

const SHORT_DECIMAL = /^-?\d{1,11}(?:\.\d{1,3})?$/;
const THOUSAND = 1000;
/** With one more amount, the thousandths are still a whole number that a float holds exactly. */
const MOST_THOUSANDTHS = 2 ** 52;

/** Adds everyday amounts as whole thousandths, which is far faster than adding decimals. */
class ExactSum {
  private thousandths = 0;
  private rest = new BigNumber(0);

  public get text(): string {
    return this.whole().toFixed();
  }

  public add(amount: string): void {
    if (SHORT_DECIMAL.test(amount)) this.thousandths += Math.round(Number(amount) * THOUSAND);
    else if (amount !== '') this.rest = this.rest.plus(amount);
    if (Math.abs(this.thousandths) > MOST_THOUSANDTHS) [this.rest, this.thousandths] = [this.whole(), 0];
  }

  private whole(): BigNumber {
    return this.rest.plus(new BigNumber(String(this.thousandths)).div(THOUSAND));
  }
}

/** The exact sum of an amount field, over the records to which the run sent a value. */
export class AmountTotal {
  private readonly sent = new ExactSum();
  private readonly stored = new ExactSum();

  public get sums(): { sent: string; stored: string } {
    return { sent: this.sent.text, stored: this.stored.text };
  }

  /** A blank is ''. */
  public add(sent: string, stored: string): void {
    this.sent.add(sent);
    this.stored.add(stored);
  }
}
