import { expect } from 'chai';
import { writeSharingFiles } from '../../src/output/sharingFiles.js';
import { loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('the files that defer sharing', () => {
  const home = useHome();
  const write = (username) =>
    loaderFor(home).writeFiles((open) =>
      writeSharingFiles(open, home.path('sharing'), undefined, { username, apiVersion: '62.0' }),
    );

  it('replace earlier ones, until one of them is edited', async () => {
    await write('first@example.invalid');
    await write('second@example.invalid');
    home.write('sharing/1-suspend-rules/package.xml', 'edited');
    expect(await write('third@example.invalid').catch(({ name }) => name)).to.equal('EditedOutputError');
    expect(home.read('sharing/1-suspend-rules/package.xml')).to.equal('edited');
    expect(home.read('sharing/sharing-steps.txt')).to.include('second@example.invalid');
  });
});
