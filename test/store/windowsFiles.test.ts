// Windows' refusals are played here, so that these run on every system.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'chai';
import sinon from 'sinon';
import { closeDatabasesIn, connectTo } from '../../src/store/database.js';
import { writeOutputs } from '../../src/store/outputSet.js';
import { StateFolder } from '../../src/store/stateFolder.js';
import { reservedNameIn } from '../../src/store/windowsFiles.js';
import { refusal } from '../mapping/tables.js';
import { load, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { errorOf } from '../support/loads.js';

describe('files on Windows', () => {
  const home = useHome({ perTest: true });
  beforeEach(() => sinon.stub(process, 'platform').value('win32'));
  afterEach(() => {
    sinon.restore();
    syncBuiltinESMExports();
  });

  const failWith = (code, name, isHit) => {
    const stub = sinon.stub(fs, name).callsFake((...values) => {
      if (isHit(...values)) throw Object.assign(new Error(code), { code });
      return stub.wrappedMethod(...values);
    });
  };
  const openInExcel = (name) =>
    failWith('EBUSY', 'openSync', (path, flags) => path === home.path(name) && flags !== 'r');
  const writeBoth = async (text, meanwhile = () => {}) =>
    writeOutputs(new StateFolder(home.stateDir), (open) => {
      for (const name of ['out/a.csv', 'out/b.csv']) open(home.path(name), { flag: '--output-dir' }).write(text);
      meanwhile();
    });
  const contents = () => fs.readdirSync(home.path('out')).map((name) => home.read(join('out', name)));

  it('names a file that is open in Excel before the work is done', async () => {
    await writeBoth('old');
    openInExcel('out/b.csv');
    const work = sinon.spy();
    expect(await refusal(writeBoth('new', work))).to.include('b.csv: it is open in another program');
    expect([work.called, contents()]).to.deep.equal([false, ['old', 'old']]);
  });

  it('replaces none of a set when one is opened meanwhile', async () => {
    await writeBoth('old');
    expect(await refusal(writeBoth('new', () => openInExcel('out/b.csv')))).to.include('open in another program');
    expect(contents()).to.deep.equal(['old', 'old']);
  });

  it('waits for a virus scanner to let go', async () => {
    let refusals = 2;
    failWith('EPERM', 'renameSync', () => refusals-- > 0);
    await writeBoth('new');
    expect(contents()).to.deep.equal(['new', 'new']);
  });

  it("writes to a drive's root, which cannot be made even though it is there", async () => {
    await writeBoth('old');
    for (const name of ['out/a.csv', 'out/b.csv']) fs.rmSync(home.path(name));
    failWith('EPERM', 'mkdirSync', (path) => path === home.path('out'));
    await writeBoth('new');
    expect(contents()).to.deep.equal(['new', 'new']);
  });

  it('says why an undo was refused, and removes it though its database was open', async () => {
    const org = await home.startOrg();
    await load(home, org, 'Name\nA\n', { object: 'Account', api: 'bulk1' });
    org.configure({ faults: [{ kind: 'refusal', on: 'createJob', rate: 1, status: 400 }] });
    const { thisValues: databases } = sinon.spy(DatabaseSync.prototype, 'exec');
    failWith('EBUSY', 'rmSync', (path) => databases.some((each) => each.isOpen && dirname(each.location()) === path));
    syncBuiltinESMExports();
    expect((await errorOf(loaderFor(home, org).undo({ noPrompt: true }))).name).to.equal('LoadRefusedError');
    expect(fs.readdirSync(join(home.stateDir, 'runs'))).to.have.length(1);
  });

  it('knows the reserved names', () => {
    const bad = ['NUL', 'con.csv', 'aux.old-failed.csv', 'COM1', 'out.', 'out ', '12:30.csv', 'why?'];
    expect(bad.map((name) => reservedNameIn(`C:\\data\\${name}\\a.csv`))).to.deep.equal(bad);
    const good = [
      'CON-failed.csv',
      'Contact.csv',
      '..\\..\\out\\',
      './a.csv',
      'C:a.csv',
      '\\\\server\\share\\a',
      '\\\\?\\C:\\a',
    ];
    expect(good.filter(reservedNameIn)).to.deep.equal([]);
  });

  it("closes a scratch folder's databases, and no others", () => {
    const databases = ['a', 'ab'].map((folder) => connectTo(home.write(`${folder}/run.db`, ''), 0));
    closeDatabasesIn(home.path('a'));
    expect(databases.map(({ isOpen }) => isOpen)).to.deep.equal([false, true]);
    databases[1].close();
  });
});
