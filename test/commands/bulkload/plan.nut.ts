import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { csv, times } from '../../support/csv.js';
import { useHome } from '../../support/harness.js';

describe('run of a plan', () => {
  const home = useHome();

  /** Writes each step's `csv` to a file of its own, and the plan beside them. */
  const writePlan = (...steps) => {
    const written = steps.map(({ csv: text, ...step }, place) => {
      home.write(`${place}.csv`, text);
      return { ...step, file: `${place}.csv` };
    });
    home.write('bulkload.json', JSON.stringify({ steps: written }));
  };
  const run = (flags = '') => home.bulkload(`run --target-org org --json ${flags}`.trim());
  const jobsOf = (org) =>
    org.jobs().flatMap(({ operation, object }) => (/query/.test(operation) ? [] : `${operation} ${object}`));
  /** For each record by its `name`, the name of the record that its `field` points at. */
  const links = (org, object, field, name = 'Name') =>
    Object.fromEntries(org.records(object).map((each) => [each[name], each[field] && org.record(each[field]).Name]));
  const failedRows = (step) => parse(home.read(`out/${step}-failed.csv`), { columns: true });

  it('loads parents first, and deletes children first, whatever the order of the plan', async () => {
    const org = await home.startOrg();
    writePlan(
      { object: 'Case', csv: 'Subject,Account.Ext__c,Contact.Ext__c\nK1,A2,C2\n' },
      { object: 'Contact', csv: 'LastName,Ext__c,Account.Ext__c\nC1,C1,A1\nC2,C2,A2\n' },
      { object: 'Account', csv: 'Name,Ext__c\nA1,A1\nA2,A2\n' },
    );
    const { code, result } = await run('--api bulk1');
    expect([code, result.rows.succeeded]).to.deep.equal([0, 5]);
    expect(jobsOf(org)).to.deep.equal(['insert Account', 'insert Contact', 'insert Case']);
    expect(links(org, 'Contact', 'AccountId')).to.deep.equal({ C1: 'A1', C2: 'A2' });
    expect(links(org, 'Case', 'ContactId', 'Subject')).to.deep.equal({ K1: 'C2' });

    const objects = ['Account', 'Contact', 'Case'];
    const idsOf = (object) => ['Id', ...org.records(object).map(({ Id }) => Id)].join('\n');
    writePlan(...objects.map((object) => ({ object, operation: 'delete', csv: idsOf(object) })));
    expect((await run('--no-prompt --api bulk1')).code).to.equal(0);
    expect(jobsOf(org).slice(3)).to.deep.equal(['delete Case', 'delete Contact', 'delete Account']);
    expect(objects.map((object) => org.count(object))).to.deep.equal([0, 0, 0]);
  });

  it('has steps that share no locks in the org at the same time', async () => {
    const org = await home.startOrg({ model: { workers: 0 } });
    writePlan({ object: 'Account', csv: 'Name\nA\n' }, { object: 'Project__c', csv: 'Name\nP\n' });
    const running = run('--api bulk1');
    await org.when('addBatch', 2);
    expect(jobsOf(org)).to.have.members(['insert Account', 'insert Project__c']);
    expect(org.statistics().rowsSaved).to.equal(0);
    org.configure({ model: { workers: 25 } });
    expect((await running).code).to.equal(0);
  });

  it('never lets steps wait for one lock, however each names the parent', async () => {
    const org = await home.startOrg({ speed: 100 });
    const accounts = times(12, (n) => ({ Name: `A${n - 1}`, Ext__c: `X${n - 1}` }));
    const ids = org.insert('Account', accounts);
    writePlan(
      { object: 'Contact', csv: csv('LastName,AccountId', 2400, (n) => `C${n},${ids[n % 12].slice(0, 15)}`) },
      { object: 'Memo__c', csv: csv('Name,Account__r.Ext__c', 2400, (n) => `M${n},x${n % 12}`) },
      { object: 'Case', csv: csv('Subject,Account.Name', 2400, (n) => `K${n},A${n % 12}`) },
      { object: 'Account', operation: 'update', csv: csv('Id,Site', 12, (n) => `${ids[n - 1]},Here`) },
    );
    expect((await run()).result.rows.succeeded).to.equal(7212);
    expect(org.statistics()).to.include({ lockFailures: 0, lockWaitSeconds: 0 });
    expect(org.statistics().mostBatchesAtOnce).to.be.above(1);
  });

  it("finds parents by the old system's key, which is never loaded, and fills a circle in a second pass", async () => {
    const org = await home.startOrg();
    writePlan(
      {
        object: 'Contact',
        key: 'No',
        columns: { Firm: { field: 'AccountId', from: 'Account' }, Boss: { field: 'ReportsToId', from: 'Contact' } },
        csv: 'No,LastName,Firm,Boss\n1,C1,2,2\n2,C2,1,3\n3,C3,1,\n4,C4,,1\n',
      },
      {
        object: 'Account',
        key: 'No',
        columns: { Main: { field: 'Primary_Contact__c', from: 'Contact' }, Up: { field: 'ParentId', from: 'Account' } },
        csv: 'No,Name,Main,Up\n1,A1,2,2\n2,A2,,\n',
      },
    );
    const { code, result } = await run('--api bulk1');
    expect([code, result.rows.succeeded]).to.deep.equal([0, 6]);
    expect(links(org, 'Contact', 'AccountId')).to.deep.equal({ C1: 'A2', C2: 'A1', C3: 'A1', C4: null });
    expect(links(org, 'Contact', 'ReportsToId')).to.deep.equal({ C1: 'C2', C2: 'C3', C3: null, C4: 'C1' });
    expect(links(org, 'Account', 'Primary_Contact__c')).to.deep.equal({ A1: 'C2', A2: null });
    expect(links(org, 'Account', 'ParentId')).to.deep.equal({ A1: 'A2', A2: null });
    const sent = org.jobs().flatMap(({ batches }) => batches.map(({ body }) => String(body).split('\n')[0]));
    expect(sent.join()).not.to.match(/\bNo\b/);
  });

  it('finds parents by the Ids of the org that the files came from, of any object and in either length', async () => {
    const old = await home.startOrg({}, { alias: 'old' });
    const [a1, a2] = old.insert('Account', [{ Name: 'A1' }, { Name: 'A2' }]);
    const [k1] = old.insert('Case', [{ Subject: 'K1' }]);
    const org = await home.startOrg();
    const [here] = org.insert('Account', [{ Name: 'Here' }]);
    writePlan(
      { object: 'Task', csv: `Subject,WhatId\nT1,${a2.slice(0, 15)}\nT2,${k1}\nT3,${here}\n` },
      { object: 'Case', key: 'Id', csv: `Id,Subject,AccountId\n${k1},K1,${a1}\n` },
      { object: 'Account', key: 'Id', csv: `Id,Name,ParentId\n${a1},A1,${a2}\n${a2},A2,\n` },
    );
    expect((await run()).code).to.equal(0);
    expect(links(org, 'Account', 'ParentId')).to.deep.equal({ Here: null, A1: 'A2', A2: null });
    expect(links(org, 'Case', 'AccountId', 'Subject')).to.deep.equal({ K1: 'A1' });
    expect(links(org, 'Task', 'WhatId', 'Subject')).to.include({ T1: 'A2', T3: 'Here' });
    expect(org.records('Task').find(({ Subject }) => Subject === 'T2').WhatId).to.equal(org.records('Case')[0].Id);
  });

  it("fails a failed parent's descendants with its cause, and retry brings them in and finishes its circle", async () => {
    const rule = { object: 'Account', field: 'Name', pattern: '^Bad', message: 'No bad names' };
    const org = await home.startOrg({ validationRules: [rule] });
    writePlan(
      {
        object: 'Account',
        key: 'No',
        csv: 'No,Name,Ext__c,Primary_Contact__r.Ext__c\n1,Good,A1,C2\n2,Bad,A2,C2\n',
      },
      {
        object: 'Contact',
        columns: { Firm: { field: 'AccountId', from: 'Account' } },
        csv: 'LastName,Ext__c,Firm\nC1,C1,1\nC2,C2,2\nC3,C3,9\n',
      },
      { object: 'Case', csv: 'Subject,Contact.Ext__c\nK1,C1\nK2,C2\n' },
    );
    const { code, result } = await run();
    expect(code).to.equal(68);
    expect(result.rows).to.deep.equal({ total: 7, succeeded: 2, failed: 5, unprocessed: 0, unknown: 0, skipped: 0 });
    expect(links(org, 'Contact', 'AccountId')).to.deep.equal({ C1: 'Good' });
    expect(links(org, 'Case', 'ContactId', 'Subject')).to.deep.equal({ K1: 'C1' });

    await home.bulkload('results --output-dir out');
    const [good] = org.records('Account');
    expect(failedRows('Account')[0]).to.include({ Name: 'Good', sf__Id: good.Id });
    expect(failedRows('Contact')[0].sf__Error).to.match(/^PARENT_NOT_SAVED:.*step Account, line 3.*No bad names/);
    expect(failedRows('Contact')[1].sf__Error).to.include('no row of step Account has this key');
    expect(failedRows('Case')[0].sf__Error).to.match(/^PARENT_NOT_SAVED:.*step Contact, line 3.*No bad names/);

    home.write('fixed/Account-failed.csv', home.read('out/Account-failed.csv').replace(',Bad,', ',Mended,'));
    const retried = await home.bulkload('retry --fixed fixed --json');
    expect(retried.result.rows).to.include({ succeeded: 6, failed: 1 });
    expect(links(org, 'Account', 'Primary_Contact__c')).to.deep.equal({ Good: 'C2', Mended: 'C2' });
    expect(links(org, 'Contact', 'AccountId')).to.deep.equal({ C1: 'Good', C2: 'Mended' });
    expect(links(org, 'Case', 'ContactId', 'Subject')).to.deep.equal({ K1: 'C1', K2: 'C2' });
    expect([org.count('Account'), org.saves(good.Id)]).to.deep.equal([2, 2]);
  });

  it('stops after --step, and resumes to the end though it is killed in the second pass', async () => {
    const org = await home.startOrg();
    writePlan(
      { object: 'Account', csv: csv('Name,Ext__c,Primary_Contact__r.Ext__c', 300, (n) => `A${n},A${n},C${n}`) },
      { object: 'Contact', csv: csv('LastName,Ext__c,Account.Ext__c', 300, (n) => `C${n},C${n},A${n}`) },
    );
    const { code, result } = await run('--step Account');
    expect([code, result.state, result.stop.reason]).to.deep.equal([69, 'stopped', 'StepReached']);
    expect([org.count('Account'), org.count('Contact')]).to.deep.equal([300, 0]);

    const resuming = home.bulkload('resume');
    while (!org.jobs().some(({ operation, batches }) => operation === 'update' && batches.length > 0))
      await org.when('addBatch');
    resuming.child.kill('SIGKILL');
    await resuming;

    const resumed = await home.bulkload('resume --json');
    expect([resumed.code, resumed.result.runId, resumed.result.rows.succeeded]).to.deep.equal([0, result.runId, 600]);
    expect(Object.entries(links(org, 'Account', 'Primary_Contact__c')).sort()).to.deep.equal(
      times(300, (n) => [`A${n}`, `C${n}`]).sort(),
    );
    expect([org.count('Account'), org.count('Contact')]).to.deep.equal([300, 300]);
    expect(org.statistics().mostSavesOfOneRecord).to.equal(2);
  });

  it('lets a later step on an object win over the second pass of an earlier one, unless its row fails', async () => {
    const org = await home.startOrg();
    const step = (name, rows) => ({
      name,
      object: 'Account',
      externalId: 'Ext__c',
      csv: `Ext__c,Name,Parent.Ext__c\n${rows}`,
    });
    writePlan(
      step('first', 'A1,A1,P1\nA2,A2,P1\nA3,A3,P1\nA4,A4,P1\n'),
      step('second', 'P1,P1,\nP2,P2,\nA1,Renamed,\nA2,A2,P2\nA3,A3,#N/A\nA4,A4,Nobody\n'),
    );
    expect((await run()).result.rows).to.include({ succeeded: 9, failed: 1 });
    expect(links(org, 'Account', 'ParentId')).to.deep.equal({
      Renamed: 'P1',
      A2: 'P2',
      A3: null,
      A4: 'P1',
      P1: null,
      P2: null,
    });
  });
});
