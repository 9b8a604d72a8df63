import type { Attempt, JobApi } from '../store/journal.js';
import type { Delivery, LoadSpec, Send, Transport } from './transport.js';

/** Several transports as one. A new batch goes to the one that `choose` names, and an old one to the one that sent it. */
export class Router implements Transport {
  private readonly all: Transport[];

  public constructor(
    private readonly byApi: Record<JobApi, Transport>,
    private readonly choose: (spec: LoadSpec) => JobApi,
  ) {
    this.all = [...new Set(Object.values(byApi))];
  }

  public get needsPolling(): boolean {
    return this.all.some(({ needsPolling }) => needsPolling);
  }

  public open(spec: LoadSpec): Send {
    return this.byApi[this.choose(spec)].open(spec);
  }

  public async recover(attempts: Attempt[]): Promise<Delivery[]> {
    const deliveries: Delivery[] = [];
    for (const [transport, own] of Map.groupBy(attempts, ({ api }) => this.byApi[api]))
      deliveries.push(...(await transport.recover(own)));
    return deliveries;
  }

  public async poll(): ReturnType<Transport['poll']> {
    return (await Promise.all(this.all.map(async (transport) => transport.poll()))).flat();
  }

  public async cancel(): Promise<void> {
    for (const transport of this.all) await transport.cancel();
  }

  public abandon(reason: Error): void {
    for (const transport of this.all) transport.abandon(reason);
  }

  public async close(): Promise<void> {
    for (const transport of this.all) await transport.close();
  }
}
