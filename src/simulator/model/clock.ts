export type ClockMode = 'real' | 'virtual' | 'instant';
export type ClockEvent = { time: number; happen: () => void };

const LONGEST_TIMER_MS = 60_000;

/** Model time, in seconds. An event sees the time for which it was set, however late the process gets to it. */
export class Clock {
  public now = 0;
  private readonly events: ClockEvent[] = [];
  /** What the date has gained on the computer's. */
  private aheadMs = 0;
  private anchor = { model: 0, wall: wallMs() };
  private timer?: NodeJS.Timeout;

  public constructor(
    public mode: ClockMode,
    private speed: number,
    private readonly skewSeconds: () => number,
  ) {}

  public change(mode: ClockMode, speed: number): void {
    if (mode === this.mode && speed === this.speed) return;
    const before = this.exactDate();
    this.anchor = { model: this.now, wall: wallMs() };
    this.mode = mode;
    this.speed = speed;
    this.aheadMs += Math.max(0, before - this.exactDate());
  }

  public after(seconds: number, happen: () => void): ClockEvent {
    const event = { time: this.now + seconds, happen };
    this.events.splice(this.events.findLastIndex(({ time }) => time <= event.time) + 1, 0, event);
    return event;
  }

  public cancel(event: ClockEvent): void {
    this.events.splice(this.events.indexOf(event), 1);
  }

  /** How long work of this cost takes. */
  public duration(seconds: number): number {
    return this.mode === 'instant' ? 0 : seconds;
  }

  /** The date that the org reports, in whole seconds as Salesforce keeps it. */
  public date(): number {
    return Math.floor(this.exactDate() / 1000 + this.skewSeconds()) * 1000;
  }

  /** Moves the date on, and nothing else. */
  public skip(seconds: number): void {
    this.aheadMs += seconds * 1000;
  }

  public realMs(modelSeconds: number): number {
    return (modelSeconds * 1000) / this.speed;
  }

  /** Lets everything happen that is due. Call it before looking at the org, and after changing it. */
  public catchUp(): void {
    this.stop();
    if (this.mode === 'instant') this.runUntil(Infinity);
    if (this.mode !== 'real') return;
    this.runUntil(this.anchor.model + ((wallMs() - this.anchor.wall) / 1000) * this.speed);
    if (this.events.length === 0) return;
    const waitMs = Math.min(this.realMs(this.events[0].time - this.now), LONGEST_TIMER_MS);
    this.timer = setTimeout(() => this.catchUp(), waitMs);
  }

  /** Jumps ahead by so many model seconds, or until nothing is left to happen. */
  public advance(seconds = Infinity): void {
    const before = this.now;
    this.runUntil(before + seconds);
    if (this.mode === 'real') this.anchor.model += this.now - before;
  }

  public advanceWhile(waiting: () => boolean): void {
    while (waiting() && this.events.length > 0) this.runUntil(this.events[0].time);
  }

  /** Lets nothing happen for so many real seconds. */
  public pause(seconds: number): void {
    this.anchor = { model: this.now, wall: wallMs() + seconds * 1000 };
  }

  public stop(): void {
    clearTimeout(this.timer);
  }

  private exactDate(): number {
    const base = this.mode === 'instant' ? Date.now() : this.anchor.wall + this.realMs(this.now - this.anchor.model);
    return base + this.aheadMs;
  }

  private runUntil(time: number): void {
    while (this.events.length > 0 && this.events[0].time <= time) {
      const event = this.events.shift()!;
      this.now = event.time;
      event.happen();
    }
    if (time !== Infinity) this.now = Math.max(this.now, time);
  }
}

const wallMs = (): number => performance.timeOrigin + performance.now();
