import { ROWS_IN_A_CALL } from './call.js';

/** An org allows few transactions of over five seconds at once, and past that refuses its own users' too. */
const NEARLY_LONG_MS = 4000;
const AIM_MS = 3000;
/** Calls that are slow whatever their size are not made any shorter by being many. */
const FEWEST_ROWS = 10;

/** How many rows a step's next call may have, from how long the last took. */
export class CallSizer {
  public rows = ROWS_IN_A_CALL;

  public learn(rows: number, tookMs: number): void {
    const fitting = Math.max(Math.floor((rows * AIM_MS) / Math.max(tookMs, 1)), FEWEST_ROWS);
    if (tookMs > NEARLY_LONG_MS) this.rows = Math.min(this.rows, fitting);
    else if (fitting > this.rows) this.rows = Math.min(fitting, this.rows * 2, ROWS_IN_A_CALL);
  }
}
