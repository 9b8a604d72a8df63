import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { formatted, raw, workbookOf } from '../../source/workbooks.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, readResults } from '../../support/loads.js';

describe('workbooks, JSON and standard input', () => {
  const home = useHome({ perTest: true });
  let org, account;
  beforeEach(async () => {
    org = await home.startOrg();
    [account] = addAccounts(org, 1);
  });
  const run = async (line, code = 0, options = {}) => {
    const done = await home.bulkload(`${line} --json`, options);
    expect(done.code, done.stdout).to.equal(code);
    return done.result;
  };
  const memos = (...fields) => org.records('Memo__c').map((memo) => fields.map((field) => String(memo[field])));

  it('loads typed cells, keeps them through a corrected file, and knows them again in CSV', async () => {
    const row = (name) => [name, account, formatted(501, '00000'), formatted(0.1525, 9), 1.234, formatted(46085, 14)];
    const header = 'Name,Account__c,Code__c,Rate__c,Amount__c,Day__c';
    home.write(
      'm.xlsx',
      workbookOf({ Memos: [header.split(','), row('A'), row(raw('e', '<v>#N/A</v>'))], Notes: [['x']] }),
    );
    await run('run -o org -f m.xlsx --sheet Memos -s Memo__c --output-dir out', 68);
    const [failed] = readResults(home, 'Memo__c').failed;
    expect(failed).to.include({
      sf__Line: '3',
      Code__c: '00501',
      Rate__c: '15.25%',
      Amount__c: '1.234',
      Day__c: '2026-03-04',
    });

    home.write('out/Memo__c-failed.csv', home.read('out/Memo__c-failed.csv').replace(/^#N\/A!|(?<=,)#N\/A!/m, 'B'));
    await run('retry --fixed out');
    const values = ['00501', '15.25', '2026-03-04'];
    expect(memos('Name', 'Code__c', 'Rate__c', 'Day__c')).to.deep.equal([
      ['A', ...values],
      ['B', ...values],
    ]);

    home.write('m.csv', `${header}\nA,${account},00501,15.25,1.2340,2026-03-04\nC,${account},,,,\n`);
    expect((await run('run -o org -f m.csv -s Memo__c --skip-loaded')).rows).to.include({ skipped: 1, succeeded: 1 });
  });

  it('names the sheet and the cell of a doubt', async () => {
    home.write(
      'm.xlsx',
      workbookOf({
        Memos: [
          ['Name', 'Amount__c'],
          ['A', 1.5],
          ['B', '1.234'],
        ],
      }),
    );
    const { stdout } = await home.bulkload('run -o org -f m.xlsx -s Memo__c --json');
    expect(JSON.parse(stdout).message).to.match(/sheet "Memos".*cell B3/);
  });

  it('takes corrections that were saved as a workbook, without what the spreadsheet changed', async () => {
    home.write('m.csv', `Name,Account__c,Code__c,Day__c,Amount__c,Email__c\nA,${account},00501,03/04/2026,1.500,bad\n`);
    await run('run -o org -f m.csv -s Memo__c --date-format DMY --decimal-separator , --output-dir out', 1);
    const [failed] = readResults(home, 'Memo__c').failed;
    const saved = {
      ...failed,
      sf__Line: 2,
      Code__c: 501,
      Day__c: formatted(46085, 14),
      Amount__c: 1.5,
      Email__c: 'a@example.com',
    };
    home.write('out/Memo__c-failed.xlsx', workbookOf([Object.keys(saved), Object.values(saved)]));
    await run('retry --fixed out');
    expect(memos('Code__c', 'Day__c', 'Amount__c', 'Email__c')).to.deep.equal([
      ['00501', '2026-04-03', '1500', 'a@example.com'],
    ]);
  });

  it('drafts a step for each sheet and JSON file of a folder', async () => {
    const sheets = {
      Contacts: [
        ['LastName', 'AccountId'],
        ['Lee', formatted(7, '000')],
      ],
      Accounts: [
        ['Id', 'Name'],
        [formatted(7, '000'), 'Acme'],
      ],
      Lists: { rows: [['x']], state: 'hidden' },
    };
    home.write('data/all.xlsx', workbookOf(sheets));
    home.write('data/leads.json', '[{"LastName": "Kim", "Company": "Kim & Co"}]');
    home.write('data/package.json', '{\n"name": "project"\n}');
    await run('plan -o org -f data');
    const { steps } = JSON.parse(home.read('bulkload.json'));
    expect(steps.map(({ object, sheet = '' }) => `${object} ${sheet}`)).to.have.members([
      'Account Accounts',
      'Contact Contacts',
      'Lead ',
    ]);
    await run('run -o org --plan bulkload.json');
    expect(org.records('Contact')[0].AccountId).to.equal(org.records('Account').at(-1).Id);
    expect((await run('analyze -f data')).steps.map(({ rows }) => rows)).to.deep.equal([1, 1, 1]);
  });

  it('exports every field to a workbook that loads back', async () => {
    org.insert('Memo__c', [{ Name: '=1+1', Account__c: account, Code__c: '007', Amount__c: 1.25 }]);
    const before = memos('Name', 'Code__c', 'Amount__c');
    const { code, stdout } = await home.bulkload([
      'export',
      '-o',
      'org',
      '-q',
      'SELECT FIELDS(ALL) FROM Memo__c',
      '--output-file',
      'm.xlsx',
    ]);
    expect(code, stdout).to.equal(0);
    expect((await run('run -o org -f m.xlsx -s Memo__c --operation update')).rows.succeeded).to.equal(1);
    expect(memos('Name', 'Code__c', 'Amount__c')).to.deep.equal(before);
  });

  it('resumes a load from standard input, of which it leaves no copy', async () => {
    const env = { TMPDIR: home.path('temp'), TEMP: home.path('temp') };
    home.write('temp/other', '');
    const input = `Name,Account__c\nA,${account}\nB,${account}\n`;
    await run('run -o org -f - -s Memo__c --first 1', 69, { input, env });
    expect(readdirSync(home.path('temp')).filter((name) => name.startsWith('bulkload-'))).to.deep.equal([]);
    await run('resume');
    expect(memos('Name').flat()).to.deep.equal(['A', 'B']);
  });

  it('names standard input, and not its copy', async () => {
    const line = 'run -o org -f - -s Memo__c';
    const [warned, refused] = await Promise.all([
      home.bulkload(line, { input: `Name,Account__c,Code__c\nA,${account},#N/A\n` }),
      home.bulkload(`${line} --json`, { input: 'Nmae\nA\n' }),
    ]);
    expect(warned.stderr).to.include('Warning: standard input, column');
    expect(refused.json.message).to.match(/^standard input has columns/);
  });

  it("keeps a load's exit code when nobody reads its output", async () => {
    const running = home.bulkload('run -o org -f - -s Memo__c', { input: `Name,Account__c\nA,${account}\n` });
    running.child.stdout.destroy();
    expect((await running).code).to.equal(0);
  });
});
