import type { Org } from '../org.js';
import { ROLLED_BACK } from './cells.js';
import type { Change, Load } from './change.js';
import { Transaction } from './transaction.js';

export type Rows = { load: Load; cells: string[][] };
export type Saved = { id?: string; created: boolean; error?: string };

/** Rows of one object. They may name what the call has saved before them, which at first is nothing. */
export type Part = (earlier: Saved[]) => Rows;

/** Saves all the parts in one transaction, for which the client waits. */
export async function saveInCall(org: Org, parts: Part[], allOrNone: boolean): Promise<Saved[]> {
  const saved: Saved[] = [];
  const outcomes = ({ table }: Load, changes: Change[]): Saved[] =>
    changes.map(({ row, event, error }) => {
      const hasId = !error || (error === ROLLED_BACK.text && org.settings.quirks.rolledBackRowsHaveIds);
      return { id: hasId ? org.database.idOf(table.handle(row)) : undefined, created: event === 'insert', error };
    });
  const begin = ({ load, cells }: Rows): Transaction =>
    new Transaction(org, load, cells, {
      isCancelled: () => false,
      record: (changes) => saved.push(...outcomes(load, changes)),
    });

  const commit = (): void => {
    const [transactions, changes, soFar]: [Transaction[], Change[], Saved[]] = [[], [], []];
    const kept = org.database.tentatively(() => {
      for (const part of parts) {
        const rows = part(soFar);
        const transaction = begin(rows);
        const done = transaction.save();
        transactions.push(transaction);
        changes.push(...done);
        soFar.push(...outcomes(rows.load, done));
      }
      return !allOrNone || changes.every(({ error }) => !error);
    });
    if (!kept) for (const change of changes) change.error ??= ROLLED_BACK.text;
    for (const transaction of transactions) transaction.finish();
  };

  const planned = parts.map((part) => begin(part([])));
  await org.calls.run({
    rows: planned.reduce((sum, { rows }) => sum + rows, 0),
    apexSeconds: planned.reduce((sum, { apexSeconds }) => sum + apexSeconds, 0),
    locks: planned.flatMap(({ locks }) => locks),
    commit,
    failOnLock: (contested) => planned.forEach((transaction) => transaction.failOnLock(contested)),
  });
  return saved;
}
