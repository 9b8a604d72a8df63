import { NOT_IN_FILE_NAMES } from '../plan/planFile.js';
import { stemsOf } from './listFiles.js';

/** At four bytes a character, well within what a step's name may have. */
const LONGEST = 50;

/** Steps that share an object, or have none, are named after their sheets or files. */
export function nameApart(steps: Array<{ name?: string; object?: string; file: string; sheet?: string }>): void {
  const byObject = Map.groupBy(steps, ({ object }) => object);
  const sharing = steps.filter(({ object }) => !object || byObject.get(object)?.length !== 1);
  const taken = new Set(steps.filter((step) => !sharing.includes(step)).map(({ object }) => object?.toLowerCase()));
  for (const step of sharing) {
    const characters = [...stemsOf(step)[0]].slice(0, LONGEST);
    const stem = characters.map((each) => (NOT_IN_FILE_NAMES.test(each) ? '_' : each)).join('');
    step.name = stem;
    for (let copy = 2; taken.has(step.name.toLowerCase()); copy++) step.name = `${stem}-${copy}`;
    taken.add(step.name.toLowerCase());
  }
}
