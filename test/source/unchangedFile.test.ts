import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { openFile } from '../../src/source/openFile.js';
import { fileOf, refusal } from '../mapping/tables.js';
import { useHome } from '../support/harness.js';
import { CHANGES, runChangingFileTrial } from '../sweep/changingFileTrial.js';

describe('a file that changes', () => {
  const home = useHome();
  const CHANGED = /changed while it was being read/;
  const content = `Name,Description\n${`A,"${'x'.repeat(1500)}"\n`.repeat(400)}`;

  for (const [change, apply] of Object.entries(CHANGES)) {
    it(`is refused when it ${change} between opening and reading`, async () => {
      const file = await openFile(fileOf(content));
      apply(file.name, 0.5);
      expect(await refusal(file.read(() => {}))).to.match(CHANGED);
    });

    it(`is refused when it ${change} while it is read`, async () => {
      const file = await openFile(fileOf(content));
      expect(await refusal(file.read((_, line) => line === 2 && apply(file.name, 0.5)))).to.match(CHANGED);
    });
  }

  it('is refused when a copy has kept its size and its time', async () => {
    const path = fileOf(content);
    utimesSync(path, 1000, 1000);
    const file = await openFile(path);
    const { ctimeMs } = statSync(path);
    while (statSync(path).ctimeMs === ctimeMs) writeFileSync(path, content.replaceAll('A', 'B'));
    utimesSync(path, 1000, 1000);
    expect(await refusal(file.read(() => {}))).to.match(CHANGED);
  });

  for (let seed = 1; seed <= 6; seed++)
    it(`is loaded whole or not at all (seed ${seed})`, () => runChangingFileTrial(home, seed));
});
