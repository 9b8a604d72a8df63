import type { RunStore } from '../store/runStore.js';
import { messages } from './messages.js';
import type { StepRunner } from './stepRunner.js';

/** Where another run was loading into the org at the same time, that is the likelier cause of lock failures. */
export function lockNotes(store: RunStore, runners: StepRunner[]): string[] {
  const collisions = store.journal.timeline().filter(({ lockFailures }) => lockFailures > 0);
  const wasInOrgThen = ({ record, journal }: RunStore): boolean =>
    record.org.id === store.record.org.id &&
    collisions.some((batch) => journal.hadBatchBetween(batch.sentAt, batch.endedAt));
  const { state } = store;
  const others =
    collisions.length > 0 ? state.index.runIds().filter((id) => id !== store.id && state.lookAt(id, wasInOrgThen)) : [];
  const notes = runners.flatMap((runner) => runner.notes(others.length > 0));
  return others.length > 0 ? [...notes, messages.getMessage('note.otherRun', [others.join(', ')])] : notes;
}
