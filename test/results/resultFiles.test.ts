import { existsSync, readdirSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { escapeFormula, unescapeFormula } from '../../src/source/formulaEscape.js';
import { formatted, workbookOf } from '../source/workbooks.js';
import { inRun, load, loaderFor } from '../support/engine.js';
import { withFullDisk } from '../support/fullDisk.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv } from '../support/loads.js';

const refusal = (promise) =>
  promise.then(
    () => 'not refused',
    (error) => error.message,
  );

describe('result files', () => {
  const home = useHome();
  const FAILED = 'out/Memo__c-failed.csv';
  const memos = (...names) =>
    csv(
      'Name,Day__c',
      names.map((name) => `${name},soon`),
    );
  const write = (runId, folder = 'out') => loaderFor(home).writeResults({ runId, folder: home.path(folder) });
  const correct = (runId, org) => loaderFor(home, org).retry({ runId, fixedFolder: home.path('fixed'), force: true });
  /** As 0.1.0 wrote it. */
  const unmarked = (text) => text.replace(/,[^,\n]*,[^,\n]*$/gm, '');
  let org;

  before(async () => (org = await home.startOrg()));
  beforeEach(() => {
    for (const folder of ['out', 'fixed', 'state']) rmSync(home.path(folder), { recursive: true, force: true });
  });

  it('keep the columns that scripts count, and name their run and org after them', async () => {
    const { runId, files } = await load(home, org, memos('A'));
    expect(home.read(FAILED)).to.match(/^Name,Day__c,sf__Line,sf__Id,sf__Created,sf__Error,/);
    expect(files.failed[0]).to.include({ sf__Run: runId, sf__OrgId: org.orgId });
  });

  /** The amounts that a workbook's cells give, and those that its success file gives. */
  async function amountsOf(cells) {
    const [account] = org.insert('Account', [{ Name: 'A' }]);
    const rows = cells.map((cell) => ['M', account, cell]);
    const amounts = async (content) =>
      (await load(home, org, content)).files.succeeded.map(({ sf__Id: id }) => org.record(id).Amount__c);
    const first = await amounts(workbookOf([['Name', 'Account__c', 'Amount__c'], ...rows]));
    return [first, await amounts(home.read('out/Memo__c-success.csv'))];
  }

  it("write a workbook's numbers with a comma among text that has one", async () => {
    const amounts = [1.5, 1.125, 2000];
    expect(await amountsOf(['1,5', 1.125, formatted(2000, '#,##0')])).to.deep.equal([amounts, amounts]);
  });

  it('write in full a zero that is not shown, and an amount that ends in a dash', async () => {
    const cells = [formatted(0, '0;-0;;@'), formatted(0, '0;-0;"-"'), formatted(12, '0".-"'), formatted(-3, '0;0-')];
    const amounts = [0, 0, 12, -3];
    expect(await amountsOf(cells)).to.deep.equal([amounts, amounts]);
  });

  it('hold no formula for a spreadsheet that splits on semicolons or tabs, and read back whole', async () => {
    const cells = ['a;=1+1;', 'a\t@SUM(1)', 'a;"=1', "a;'=1", 'a\n=1', '=1;+1', 'a;b', 'list\n- one', '1;-2'];
    await load(
      home,
      org,
      csv(
        'Body__c,Name,Day__c',
        cells.map((cell) => `"${cell.replaceAll('"', '""')}",A,soon`),
      ),
    );
    const text = home.read(FAILED);
    expect(text).to.include('"a;b"').and.include('list\n- one');
    expect(text.split(/[;\t\n]/).filter((piece) => /^["\s]*[=+@]/.test(piece))).to.deep.equal([]);
    expect(parse(text, { from: 2 }).map(([cell]) => unescapeFormula(cell))).to.deep.equal(cells);
    expect(escapeFormula('1;-2')).to.equal('1;-2');
  });

  it('are written for a step whose name is too long for a file', async () => {
    const { runId } = await load(home, org, memos('A'));
    await inRun(home, { runId }, (store) => store.save(() => (store.record.plan.steps[0].name = 'ü'.repeat(250))));
    const { files } = await write(runId, 'fixed');
    expect(files.map(({ path }) => existsSync(path))).to.deep.equal([true, true]);
  });

  it("replace an earlier run's, but leave the whole folder alone once one is edited", async () => {
    await load(home, org, memos('A'));
    const { runId } = await load(home, org, memos('B'));
    for (const name of [FAILED, 'out/Memo__c-unprocessed.csv']) {
      const edited = home.read(FAILED).replace('soon', '2027-01-01');
      home.write(name, edited);
      rmSync(home.path('out/Memo__c-success.csv'));
      expect(await refusal(write(runId))).to.include(home.path(name));
      expect(home.read(name)).to.equal(edited);
      expect(readdirSync(home.path('out')).filter((each) => !/failed|unprocessed/.test(each))).to.deep.equal([]);
      rmSync(home.path(name));
      await write(runId);
    }
  });

  it('replace those of 0.1.0 only when they are as a run has them', async () => {
    await load(home, org, memos('A', 'B'));
    const old = unmarked(home.read(FAILED));
    const { runId } = await load(home, org, memos('C'));
    for (const edited of [old.replace('B,soon', 'B,2027-01-01'), old.replace(/^B.*\n/m, '')]) {
      home.write(FAILED, edited);
      expect(await refusal(write(runId))).to.include('edited');
    }
    home.write(FAILED, old);
    await write(runId);
    expect(home.read(FAILED)).to.include(runId);
  });

  it('stay whole and their own when two commands write to one folder', async () => {
    const runs = [await load(home, org, memos('A')), await load(home, org, memos('B'))];
    const answers = await Promise.all(runs.map(({ runId }) => refusal(write(runId, 'fixed'))));
    expect(answers[0]).to.equal('not refused');
    expect(answers[1]).to.include('another command');
    expect(home.read('fixed/Memo__c-failed.csv')).to.include(runs[0].runId);
    expect(readdirSync(home.path('fixed'))).to.have.length(2);
  });

  it('are not put over a file that is saved while the question is open', async () => {
    const path = home.write('out/page.html', 'mine');
    const confirm = async () => Boolean(home.write('out/page.html', 'mine, later'));
    const writing = loaderFor(home, org, { confirm }).writeFiles((open) =>
      open(path, { flag: '--report' }).write('new'),
    );
    expect(await refusal(writing)).to.include('has just changed');
    expect(home.read('out/page.html')).to.equal('mine, later');
  });

  it('leave the earlier ones, and no part of their own, when the disk fills', async () => {
    const first = await load(home, org, memos('A'));
    const { runId } = await load(home, org, memos('B'));
    await write(first.runId);
    const contents = () => readdirSync(home.path('out')).map((name) => [name, home.read(`out/${name}`)]);
    const before = contents();
    const writing = withFullDisk(
      'writeFileSync',
      (_, data) => data.includes('B,soon'),
      () => write(runId),
    );
    expect(await refusal(writing))
      .to.include(home.path(FAILED))
      .and.include('no space');
    expect(contents()).to.deep.equal(before);
  });

  describe('given to retry', () => {
    it('are refused when another run wrote them, though its rows were the same', async () => {
      const other = await load(home, org, memos('A', 'B'));
      const [header, , second] = home.read(FAILED).split('\n');
      home.write('fixed/Memo__c-failed.csv', `${header}\r\n${second}\r\n`);
      const { runId } = await load(home, org, memos('A', 'B'));
      expect(await refusal(correct(runId, org))).to.include(`is from run ${other.runId}`);
      expect(await refusal(correct(other.runId, org))).to.equal('not refused');
    });

    it('are told by their rows when they name no run', async () => {
      const other = await load(home, org, memos('A', 'B'));
      home.write('fixed/Memo__c-failed.csv', unmarked(home.read(FAILED)).replaceAll(',soon,', ',2027-01-01,'));
      const [unlike, alike] = [await load(home, org, memos('C', 'D')), await load(home, org, memos('A', 'B'))];
      expect(await refusal(correct(unlike.runId, org))).to.match(
        new RegExp(`from run (${other.runId}|${alike.runId})`),
      );
      expect(await refusal(correct(other.runId, org))).to.equal('not refused');
    });

    it('are refused when they name no run and have nothing in common with this one', async () => {
      const { runId } = await load(home, org, memos('A'));
      home.write('fixed/Memo__c-failed.csv', csv('Name,Day__c,sf__Line,sf__Error', ['Z,2027-01-01,2,OTHER:cause']));
      expect(await refusal(correct(runId, org))).to.include('names no run');
    });
  });

  it('stop a load that takes their Ids into another org, also when they name none', async () => {
    const sandbox = await home.startOrg({}, { alias: 'sandbox' });
    addAccounts(org, 1);
    const { runId } = await load(home, org, 'Name\nA\n', { object: 'Account' });
    const saved = home.read('out/Account-success.csv');
    for (const content of [saved, unmarked(saved)]) {
      for (const operation of ['update', 'delete'])
        expect(await refusal(load(home, sandbox, content, { object: 'Account', operation }))).to.include(runId);
    }
    for (const content of [saved, unmarked(saved)])
      expect((await load(home, org, content, { object: 'Account', operation: 'update' })).state).to.equal('succeeded');
    const onlyIds = csv('sf__Id', [parse(saved, { columns: true })[0].sf__Id]);
    expect(await refusal(load(home, sandbox, onlyIds, { object: 'Account', operation: 'delete' }))).to.include(
      'into org',
    );
    expect((await load(home, sandbox, saved, { object: 'Account' })).state).to.equal('succeeded');
  });
});
