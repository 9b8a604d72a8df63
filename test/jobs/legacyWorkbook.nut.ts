import { expect } from 'chai';
import { formatted, workbookOf } from '../source/workbooks.js';
import { useHome } from '../support/harness.js';
import { times } from '../support/loads.js';
import { edit, userAt } from './user.js';

const WORKBOOK = {
  Accounts: [['Customer No', 'Company'], ...times(30, (row) => [`C${row}`, row === 20 ? null : `Firm ${row}`])],
  Contacts: [
    ['Contact No', 'Customer No', 'Last Name', 'E-mail'],
    ...times(60, (row) => [
      `P${row}`,
      `C${row % 30}`,
      `Lee ${row}`,
      row === 41 ? 'lee at home' : `l${row}@example.com`,
    ]),
  ],
  Deals: [
    ['Deal No', 'Customer No', 'Deal name', 'Stage', 'Value', 'Close date'],
    ...times(40, (row) => [
      `D${row}`,
      `C${row % 30}`,
      `Deal ${row}`,
      row === 35 ? 'N' : 'WL'[row % 2],
      100,
      formatted(46_000, 14),
    ]),
  ],
};

describe('the guide to a legacy workbook', () => {
  const home = useHome();

  it('leads through trial, load, correction, sign-off and undo', async () => {
    const org = await home.startOrg({}, { alias: 'prod' });
    const sf = userAt(home);
    const counts = () => ['Account', 'Contact', 'Opportunity'].map((object) => org.records(object).length);
    home.write('legacy.xlsx', workbookOf(WORKBOOK));

    const drafted = await sf('plan -o prod -f legacy.xlsx');
    const plan = JSON.parse(home.read('bulkload.json'));
    const [accounts, , deals] = plan.steps;
    for (const step of plan.steps) delete step.todo;
    accounts.columns.Company = 'Name';
    Object.assign(deals.columns, {
      'Deal name': 'Name',
      Value: 'Amount',
      Stage: { field: 'StageName', values: { W: 'Closed Won', L: 'Closed Lost' } },
    });
    home.write('bulkload.json', JSON.stringify(plan));
    expect((await sf(drafted.next)).text)
      .to.include('"N" (1)')
      .and.include('"lee at home"')
      .and.include('Notes that found nothing wrong');

    const trial = await sf('run -o prod --first 10 --output-dir out', 69);
    expect(counts()).to.deep.equal([10, 10, 10]);
    const loaded = await sf(trial.next, 68);
    expect(counts()).to.deep.equal([29, 57, 38]);

    edit(home, 'out/Account-failed.csv', 'C20,,', 'C20,Firm 20,');
    edit(home, 'out/Contact-failed.csv', 'lee at home', 'lee@example.com');
    const partly = await sf(loaded.next, 68);
    expect(partly.next).to.match(/^results .* --output-dir out$/);
    edit(home, 'bulkload.json', '"L":', '"N":"Negotiation","L":');
    const whole = await sf('retry --fixed out --output-dir out');
    expect(counts()).to.deep.equal([30, 60, 40]);
    const deal = org.records('Opportunity').find(({ Name }) => Name === 'Deal 35');
    const firm = org.records('Account').find(({ Name }) => Name === 'Firm 5');
    expect(deal).to.include({ StageName: 'Negotiation', AccountId: firm.Id });

    expect((await sf(`${whole.next} --report sign-off.html`)).text).to.include('holds what the run sent: 130 records');
    expect(home.read('sign-off.html')).to.include('4,000');
    expect((await sf('undo --no-prompt')).next).to.equal(undefined);
    expect(counts()).to.deep.equal([0, 0, 0]);
    expect((await sf('verify')).text).to.include('deleted is gone from the org: 130 records');
  });
});
