import { possibleLocksNamedIn } from '../../locks/possibleLocks.js';
import type { StepQueue } from '../../schedule/stepQueue.js';
import { messages } from '../messages.js';
import type { Round } from '../prepareRound.js';
import { contestedIds } from './rowErrors.js';

const MOST_IDS_KEPT = 1000;
/** Each look goes through every row's keys, and the first few errors tell as much as the rest. */
const MOST_LOOKS = 6;

/** Works out from lock errors what the data did not show, regroups the rows by it, and words it for the user. */
export class HiddenLocks {
  private readonly timesNamed = new Map<string, number>();
  private readonly found = new Map<string, 'beforehand' | 'afterFailures'>();
  private looks = 0;

  public startRound({ possibleLocks }: Round): void {
    for (const { name, adopted } of possibleLocks) if (adopted && !this.found.has(name)) this.found.set(name, adopted);
  }

  /** Takes in the lock errors of one batch. */
  public learnFrom(errors: Set<string>, { work, possibleLocks }: Round, queue: StepQueue): void {
    const ids = new Set([...errors].flatMap(contestedIds));
    for (const id of ids) {
      if (this.timesNamed.has(id) || this.timesNamed.size < MOST_IDS_KEPT)
        this.timesNamed.set(id, (this.timesNamed.get(id) ?? 0) + 1);
    }
    if (ids.size === 0 || possibleLocks.every(({ adopted }) => adopted) || ++this.looks > MOST_LOOKS) return;
    for (const possible of possibleLocksNamedIn(ids, work, possibleLocks)) {
      this.found.set(possible.name, (possible.adopted = 'afterFailures'));
      const keys = possible.keys();
      work.keys = [...work.keys, ...keys];
      queue.backlog.regroup(work.keys);
    }
  }

  /** With `hasOtherCause`, it leaves out its guesses about automation. */
  public notes(stepName: string, narrowest: number, hasOtherCause: boolean): string[] {
    const notes = [...this.found].map(([name, when]) =>
      messages.getMessage(`note.grouped.${when}`, [stepName, name, name]),
    );
    if (hasOtherCause) return notes;
    const ids = [...this.timesNamed]
      .sort((one, other) => other[1] - one[1])
      .slice(0, 3)
      .map(([id]) => id);
    if (ids.length > 0) notes.push(messages.getMessage('note.contested', [stepName, ids.join(', ')]));
    const isExplained = [...this.found.values()].includes('afterFailures');
    if (narrowest < Infinity && !isExplained)
      notes.push(messages.getMessage('note.narrowed', [stepName, narrowest, narrowest]));
    return notes;
  }
}
