import { expect } from 'chai';
import { load, loadPlan } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { errorOf } from '../../support/loads.js';

describe("a step's options for its columns, beside each other", () => {
  const home = useHome();
  let org;
  beforeEach(async () => (org = await home.startOrg()));
  const accountOf = async (content, step) => {
    await load(home, org, content, { object: 'Account', ...step });
    return org.records('Account')[0];
  };
  const addPeople = () => [
    ...org.insert('Contact', [{ LastName: 'c', Email: 'c@example.com' }]),
    ...org.insert('Lead', [{ LastName: 'l', Company: 'l', Email: 'l@example.com' }]),
  ];

  it("loads one of a lookup's columns although the filter reads it", async () => {
    const people = addPeople();
    const content = 'Contact:Who.Email,Lead:Who.Email\nc@example.com,\n,l@example.com';
    await load(home, org, content, { object: 'Task', filter: "[Lead:Who.Email] <> 'x@example.com'" });
    expect(org.records('Task').map(({ WhoId }) => WhoId)).to.have.members(people);
  });

  it('matches on a path whose rows name their objects', async () => {
    const tasks = addPeople().map((WhoId) => ({ WhoId }));
    const [kept] = org.insert('Task', tasks);
    const columns = { Person: { field: 'Who.Email', objectFrom: 'Kind' } };
    const step = { object: 'Task', operation: 'delete', matchOn: ['Who.Email'], columns };
    await load(home, org, 'Person,Kind\nl@example.com,Lead', step);
    expect(org.records('Task').map(({ Id }) => Id)).to.deep.equal([kept]);
  });

  it("refuses `from` on a record's own Id, which would name the record that was copied", async () => {
    const [id] = org.insert('Account', [{ Name: 'original' }]);
    const [content, columns] = [`Id,Name\n${id},copy`, { Id: { from: 'copies' } }];
    const steps = [
      { name: 'copies', object: 'Account', key: 'Id', content },
      { object: 'Account', operation: 'delete', columns, content },
    ];
    expect((await errorOf(loadPlan(home, org, steps))).message).to.include('"from" needs a lookup');
  });

  it('leaves a skipped column out of those that a mapping file joins', async () => {
    const mapping = home.write('m.sdl', 'Firm=Name\nA,B,C=Site\nB,D=Phone');
    const account = await accountOf('Firm,A,B,C,D\nf,a,b,c,d', { mapping, columns: { B: null, D: null } });
    expect(account).to.include({ Site: 'a, c', Phone: null });
  });

  it("keeps a mapping file's field for a column that the step only shapes", async () => {
    const mapping = home.write('m.sdl', 'Firm=Name\nSite=BillingCity');
    const account = await accountOf('Firm,Site\nf,', { mapping, columns: { Site: { default: 'Rome' } } });
    expect(account).to.include({ Site: null, BillingCity: 'Rome' });
  });

  it("keeps a column's table from the joined columns that begin with it", async () => {
    const columns = { A: { field: 'Phone', values: { a: '1' } }, 'A,B': 'Site' };
    expect(await accountOf('Name,A,B\nf,a,b', { columns })).to.include({ Phone: '1', Site: 'a, b' });
  });

  it('takes a typed decimal for a null token', async () => {
    const file = home.write('firms.json', '[{ "Name": "f", "AnnualRevenue": -99.9 }]');
    expect(await accountOf('', { file, nullTokens: ['-99.9'] })).to.include({ AnnualRevenue: null });
  });

  it("does not read a formula's TEXT() of a number by the file's separator", async () => {
    const formulas = { Amount: "IF(Net = '', '#N/A', IF(Name = 'cell', Net, TEXT(VALUE(Net))))" };
    const constants = { StageName: 'Prospecting', CloseDate: '2026-01-01' };
    const step = { object: 'Opportunity', decimalSeparator: ',', formulas, constants };
    await load(home, org, 'Name;Net\ntext;1,125\ncell;1.125', step);
    expect(org.records('Opportunity').map(({ Amount }) => Amount)).to.deep.equal([1.125, 1125]);
  });
});
