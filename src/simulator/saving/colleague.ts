import type { Org } from '../org.js';
import type { Settings } from '../settings.js';
import type { Change } from './change.js';
import { seed, trySeed, type SeedRecord } from './seed.js';
import { filledIn } from './triggerEffects.js';

/** A second user, who works in the org while a client loads. Their saves take no time and wait for no lock. */
export class Colleague {
  /** What the `colleague` setting has made them do. */
  public readonly log: Array<{ action: Change['event']; id: string }> = [];

  public constructor(private readonly org: Org) {}

  public get id(): string {
    return this.org.database.idOf(this.user);
  }

  private get user(): number {
    return this.org.database.table('User').handle(1);
  }

  public insert(object: string, records: Iterable<SeedRecord>): string[] {
    return seed(this.org, object, records, 'insert', this.user);
  }

  public update(object: string, records: Iterable<SeedRecord>): void {
    seed(this.org, object, records, 'update', this.user);
  }

  public delete(object: string, ids: string[]): void {
    const records = ids.map((Id) => ({ Id }));
    seed(this.org, object, records, 'delete', this.user);
  }

  /** Gives each habit in the settings its chance. */
  public work(): void {
    for (const habit of this.org.settings.colleague) {
      if (habit.times === 0 || this.org.random() >= habit.rate) continue;
      const id = this.follow(habit);
      if (!id) continue;
      this.log.push({ action: habit.action, id });
      if (habit.times) habit.times--;
    }
  }

  private follow({ object, action, values }: Settings['colleague'][number]): string | undefined {
    const { org } = this;
    const table = org.database.table(object);
    if (action === 'insert') return trySeed(org, object, values, action, this.user);
    if (table.liveCount === 0) return undefined;
    let row = Math.floor(org.random() * table.size);
    while (!table.isLive(row)) row = (row + 1) % table.size;
    const edits = filledIn(org, table, { event: action, row, values: [], error: undefined }, values);
    return trySeed(org, object, { ...edits, Id: org.database.idOf(table.handle(row)) }, action, this.user);
  }
}
