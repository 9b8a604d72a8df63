import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { connectionTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { errorOf } from '../support/loads.js';
import { addFiles, addVersion, filesOfRecords, migration } from './withFiles.js';

describe('a migration with files', () => {
  const home = useHome();
  let prod, dev, added;
  const run = (more = {}, options = { noPrompt: true }) =>
    loaderFor(home, dev).run({ migration: { ...migration, ...more }, source: connectionTo(prod) }, options);
  const counts = () => ['ContentDocument', 'ContentVersion', 'Attachment'].map((name) => dev.records(name).length);

  beforeEach(async () => {
    [prod, dev] = [await home.startOrg(), await home.startOrg({ quirks: { upperCaseChecksums: true } })];
    added = addFiles(prod, 3);
  });

  it('brings the latest version once, with its links, and later only what is new', async () => {
    const [{ ContentDocumentId }, { contact }] = added;
    addVersion(prod, 'second', 'two', { ContentDocumentId });
    addVersion(prod, 'unlinked', 'x');
    prod.configure({ faults: [{ kind: 'halfReply', on: 'download', nth: 1 }] });
    expect((await run()).state).to.equal('succeeded');
    expect(filesOfRecords(dev)).to.deep.equal(filesOfRecords(prod));
    expect((await run()).batches).to.equal(0);
    expect(counts()).to.deep.equal([3, 3, 3]);

    addVersion(prod, 'third', 'three', { ContentDocumentId });
    prod.insert('ContentDocumentLink', [{ ContentDocumentId, LinkedEntityId: contact }]);
    expect((await run()).state).to.equal('succeeded');
    expect(filesOfRecords(dev)).to.deep.equal(filesOfRecords(prod));
    expect(counts()).to.deep.equal([3, 4, 3]);
  });

  it('knows the files of matched records without its map', async () => {
    const objects = { Account: { matchOn: ['Name'] }, Contact: { matchOn: ['LastName'] } };
    await run({ objects });
    rmSync(join(home.stateDir, 'maps'), { recursive: true });
    expect((await run({ objects })).batches).to.equal(0);
  });

  it('asks before files go beside masked records, or exceed an allowance', async () => {
    dev.configure({ allowances: { publications: 2 } });
    const { message } = await errorOf(
      loaderFor(home, dev, { confirm: async (question) => Promise.reject(new Error(JSON.stringify(question))) }).run({
        migration,
        source: connectionTo(prod),
      }),
    );
    expect(JSON.parse(message).summary.files).to.include({ toUpload: 6, links: 6, bytes: 4068, versionsLeft: 2 });
    dev.configure({ allowances: { publications: 100 } });
    expect((await errorOf(run({ mask: 'personal' }, {}))).message).to.include('Files cannot be masked: 6');
    expect(counts()).to.deep.equal([0, 0, 0]);
  });

  it('is undone by deleting its documents, and not one that it only added a version to', async () => {
    const undo = ({ runId }) => loaderFor(home, dev).undo({ runId, noPrompt: true });
    expect((await undo(await run())).state).to.equal('succeeded');
    expect([...counts(), dev.records('Account').length]).to.deep.equal([0, 0, 0, 0]);

    await run();
    addVersion(prod, 'second', 'two', { ContentDocumentId: added[0].ContentDocumentId });
    expect((await errorOf(undo(await run()))).message).to.include('cannot delete a version');
    expect(counts()).to.deep.equal([3, 4, 3]);
  });
});
