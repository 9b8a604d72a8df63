import { useHome } from '../support/harness.js';
import { runTrial } from './trial.js';

describe('a load under faults', () => {
  const home = useHome();

  for (let seed = 1; seed <= 16; seed++)
    it(`saves each row at most once, and says which (seed ${seed})`, () => runTrial(home, seed));

  it('does so when the process is killed too', () => runTrial(home, 17, { kills: true }));
});
