import { appendFileSync, readdirSync } from 'node:fs';
import { expect } from 'chai';
import { addFiles, addVersion, filesOfRecords, migration } from '../migration/withFiles.js';
import { loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { errorOf } from '../support/loads.js';

describe('a dataset with files', () => {
  const home = useHome({ perTest: true });
  let prod, dev, added;
  const write = (more = {}, force = false) =>
    loaderFor(home, prod).exportDataset({ migration: { ...migration, ...more }, folder: home.path('seed'), force });
  const load = () => loaderFor(home, dev).run({ planFile: home.path('seed/bulkload.json') }, { noPrompt: true });
  const addRow = (path) =>
    appendFileSync(home.path('seed/files.csv'), `ContentVersion,,${path},,,,,Account,${added[0].account},,\n`);

  beforeEach(async () => {
    [prod, dev] = [await home.startOrg(), await home.startOrg()];
    added = addFiles(prod, 3);
  });

  it('loads them once, and later only a changed one', async () => {
    await write();
    expect((await load()).state).to.equal('succeeded');
    expect(filesOfRecords(dev)).to.deep.equal(filesOfRecords(prod));
    expect((await load()).batches).to.equal(0);

    addVersion(prod, "'=second", 'two', { ContentDocumentId: added[0].ContentDocumentId });
    await write();
    expect(readdirSync(home.path('seed/files'))).to.have.length(6);
    expect((await load()).batches).to.equal(1);
    expect(filesOfRecords(dev)).to.deep.equal(filesOfRecords(prod));
  });

  it('takes a file that a person adds, but none from outside its folder', async () => {
    await write();
    home.write('seed/terms.txt', 'terms');
    addRow('terms.txt');
    expect((await load()).state).to.equal('succeeded');
    expect(filesOfRecords(dev)).to.include(`A0,terms.txt,V,${btoa('terms')}`);

    home.write('secret.txt', 'secret');
    addRow('../secret.txt');
    expect((await errorOf(load())).message).to.match(/files.csv, line 12, column Path.*leads out/);
  });

  it('is written beside masked records only by force, and drops them when they are no longer wanted', async () => {
    expect((await errorOf(write({ mask: 'personal' }))).message).to.include('Files cannot be masked: 6');
    await write({ mask: 'personal' }, true);
    await write({ mask: 'personal', files: false });
    expect(readdirSync(home.path('seed'), { recursive: true }).filter((name) => /^files./.test(name))).to.deep.equal(
      [],
    );
  });

  it("reads the list's header in any letter case", async () => {
    await write();
    home.write('seed/files.csv', home.read('seed/files.csv').replace('Title', 'title').replace('Path', 'PATH'));
    expect((await load()).state).to.equal('succeeded');
    expect(filesOfRecords(dev)).to.deep.equal(filesOfRecords(prod));
  });
});
