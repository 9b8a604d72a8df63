import { Messages } from '@salesforce/core';
import { didYouMean } from '../mapping/columns/columnFaults.js';
import { columnIndex } from '../mapping/columns/mapping.js';
import { quoted } from '../model/quoted.js';
import { nearestNames } from '../salesforce/describe.js';
import type { RowSource } from '../source/rowSource.js';
import type { PlanProvider } from './planProvider.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'flags');

/** A misspelt --skip-column would let the column be loaded. */
export function refuseAbsentColumns(names: string[], headers: string[][]): void {
  const all = headers.flat();
  const absent = names.find((name) => columnIndex(all, name) < 0);
  if (absent === undefined) return;
  const hint = didYouMean(nearestNames(absent, [...new Set(all)]).map(quoted));
  throw messages.createError('error.noSuchColumn', [quoted(absent), hint], [], 2);
}

/** The same, for the sources of `provider`, before any of their rows is read. */
export const expectingColumns = (provider: PlanProvider, names: string[]): PlanProvider => ({
  ...provider,
  provide: async (run, read) =>
    provider.provide(run, async (steps) => {
      const sources: RowSource[] = [];
      for (const each of steps) sources.push(await each.open());
      refuseAbsentColumns(
        names,
        sources.map(({ header }) => header),
      );
      await read(steps.map((each, index) => ({ ...each, open: async () => Promise.resolve(sources[index]) })));
    }),
});
