import type { OrgClient } from '../salesforce/client.js';

/** Thrown into work that is under way when the run stops at once. */
export class RunAborted extends Error {}

/** Why a run is stopping. The first reason is the one that is reported. */
export class StopController {
  public reason?: Error;
  private readonly aborter = new AbortController();

  private readonly listeners = new Set<() => void>();

  public constructor(private readonly client: OrgClient) {}

  public get signal(): AbortSignal {
    return this.aborter.signal;
  }

  /** Batches in the org are left there for `resume` to settle. */
  public get isAborted(): boolean {
    return this.signal.aborted;
  }

  /** Gives the function that ends the listening. */
  public listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Sends nothing more, but waits for the batches in the org. */
  public drain(reason: Error): void {
    this.reason ??= reason;
    for (const listener of this.listeners) listener();
  }

  public abort(reason: unknown): void {
    if (reason instanceof RunAborted) return;
    this.reason ??= reason as Error;
    this.aborter.abort(new RunAborted());
    this.client.abort(new RunAborted());
    this.drain(reason as Error);
  }
}
