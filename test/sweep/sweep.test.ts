import { useHome } from '../support/harness.js';
import { runPlanTrial } from './planTrial.js';
import { runTrial } from './trial.js';
import { runUndoTrial } from './undoTrial.js';

describe('a load under faults', () => {
  const home = useHome();

  for (let seed = 1; seed <= 16; seed++)
    it(`saves each row at most once, and says which (seed ${seed})`, () => runTrial(home, seed));

  for (const seed of [1, 3])
    it(`keeps the order of the file through second passes, cancels and retries (seed ${seed})`, () =>
      runPlanTrial(home, seed));

  it('saves each row at most once when the process is killed too', () => runTrial(home, 17, { kills: true }));
});

describe('an undo under faults', () => {
  const home = useHome({ perTest: true });

  for (const seed of [1, 7]) it(`leaves the org as it was (seed ${seed})`, () => runUndoTrial(home, seed));
});
