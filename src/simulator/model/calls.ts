import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import type { Chunk } from './workers.js';

const SECONDS = { longRequest: 20, longTransaction: 5, most: 600 };

type Call = { startedAt: number; hasApex: boolean };

/** Transactions that a client waits for. They need no worker, but share locks and crowding with batches. */
export class Calls {
  private readonly running = new Set<Call>();

  public constructor(private readonly org: Org) {}

  public refuseAtLongRequestCap(): void {
    this.refuseAtCap([...this.running], SECONDS.longRequest, this.org.settings.allowances.longRequests);
  }

  public async run(chunk: Chunk): Promise<void> {
    const { clock, workers, statistics, settings } = this.org;
    const call = { startedAt: clock.now, hasApex: chunk.apexSeconds > 0 };
    if (call.hasApex) {
      const withApex = [...this.running].filter(({ hasApex }) => hasApex);
      this.refuseAtCap(withApex, SECONDS.longTransaction, settings.allowances.longTransactions);
    }
    if (chunk.rows * settings.model.rowSeconds > SECONDS.most) {
      refuse('QUERY_TIMEOUT', 'Your request was running for too long.');
    }
    this.running.add(call);
    statistics.firstBatchAt ??= clock.now;
    statistics.mostCallsAtOnce = Math.max(statistics.mostCallsAtOnce, this.running.size);
    return new Promise((resolve) => {
      workers.transact(chunk, { total: 0, active: 0, apex: 0 }, () => {
        this.running.delete(call);
        statistics.longestCallSeconds = Math.max(statistics.longestCallSeconds, clock.now - call.startedAt);
        resolve();
      });
      if (clock.mode === 'virtual' && settings.model.callsMoveVirtualClock) {
        clock.advanceWhile(() => this.running.has(call));
      }
      clock.catchUp();
    });
  }

  private refuseAtCap(calls: Call[], seconds: number, cap: number): void {
    if (calls.filter(({ startedAt }) => this.org.clock.now - startedAt >= seconds).length < cap) return;
    refuse('REQUEST_LIMIT_EXCEEDED', 'ConcurrentPerOrgLongTxn Limit exceeded.', 403);
  }
}
