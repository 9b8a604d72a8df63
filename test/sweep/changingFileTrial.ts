// A load whose file is changed at a seeded moment: after it is opened, or while it is read.
// The load must stop with nothing sent, or else save one whole version of the file.
import { appendFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { seededRandom } from '../../src/simulator/random.js';
import { load } from '../support/engine.js';
import { csv, times, writesTo } from '../support/loads.js';

const ROWS = 300;
/** Makes the file long enough to be read in several pieces. */
const DESCRIPTION = 'x'.repeat(1500);

const namesOf = (version, count = ROWS) => times(count, (row) => `${version}${row}`);
const contentOf = (names) =>
  csv(
    'Name,Description',
    names.map((name) => `${name},${DESCRIPTION}`),
  );

/** Each changes the file at `path`. `share` is a seeded number below 1. */
export const CHANGES = {
  shrinks: (path, share) => truncateSync(path, Math.floor(share * ROWS * DESCRIPTION.length)),
  grows: (path) => appendFileSync(path, 'C,cut sho'),
  'is rewritten at the same size': (path) => writeFileSync(path, contentOf(namesOf('B'))),
  'is replaced': (path) => {
    writeFileSync(`${path}.new`, contentOf(namesOf('B')));
    renameSync(`${path}.new`, path);
  },
  'is removed': (path) => rmSync(path),
};

export async function runChangingFileTrial(home, seed) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const [change, api, share] = [pick(Object.keys(CHANGES)), pick(['bulk1', 'bulk2']), random()];
  const turns = pick([0, 1, 3, 10, 30]);
  const org = await home.startOrg({ seed, clock: 'instant' });

  let changed;
  async function changeLater() {
    for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
    CHANGES[change](home.path('load.csv'), share);
  }
  const onEvent = ({ type }) => type === 'reading' && (changed = changeLater());
  try {
    const names = namesOf('A');
    const ending = await load(home, org, contentOf(names), { object: 'Account', api }, { onEvent }).catch(
      (error) => error,
    );
    await changed;
    if (ending instanceof Error || turns === 0) {
      expect(ending.message).to.include('load.csv changed while it was being read');
      expect(writesTo(org)).to.deep.equal([]);
    } else {
      const saved = org.records('Account').map(({ Name, Description }) => Description === DESCRIPTION && Name);
      expect(saved).to.have.members(names);
    }
  } catch (error) {
    throw Object.assign(error, { message: `seed ${seed}: the file ${change} after ${turns} turns\n${error.message}` });
  } finally {
    await org.close();
  }
}
