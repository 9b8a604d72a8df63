import type { Clock, ClockEvent } from './clock.js';

type Waiter = { keys: number[]; granted: () => void; timeout: ClockEvent };

/** Row locks. A transaction takes all of its locks at once, and waiters are tried oldest first. */
export class Locks {
  private readonly held = new Set<number>();
  /** Until when someone outside the bulk queue holds a key. */
  private readonly heldOutside = new Map<number, number>();
  private readonly waiters = new Set<Waiter>();

  public constructor(private readonly clock: Clock) {}

  public acquire(keys: number[], patience: number, granted: () => void, timedOut: (contested: number) => void): void {
    if (this.take(keys)) return granted();
    const timeout = this.clock.after(patience, () => {
      this.waiters.delete(waiter);
      if (this.take(keys)) granted();
      else timedOut(keys.find(this.isHeld)!);
    });
    const waiter = { keys, granted, timeout };
    this.waiters.add(waiter);
  }

  public release(keys: number[]): void {
    for (const key of keys) this.held.delete(key);
    for (const waiter of this.waiters) {
      if (!this.take(waiter.keys)) continue;
      this.waiters.delete(waiter);
      this.clock.cancel(waiter.timeout);
      waiter.granted();
    }
  }

  public holdOutside(key: number, seconds: number): void {
    this.heldOutside.set(key, this.clock.now + seconds);
    // An instant clock would jump to this event and so end the hold at once; there, time passes as waiters time out.
    if (seconds !== Infinity && this.clock.mode !== 'instant') this.clock.after(seconds, () => this.release([]));
  }

  private take(keys: number[]): boolean {
    if (keys.some(this.isHeld)) return false;
    for (const key of keys) this.held.add(key);
    return true;
  }

  private readonly isHeld = (key: number): boolean =>
    this.held.has(key) || (this.heldOutside.get(key) ?? 0) > this.clock.now;
}
