import { expect } from 'chai';
import { fieldsOfLine } from '../../../src/transport/jsonRecord.js';
import { CallSizer } from '../../../src/transport/rest/callSizer.js';
import { load } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, memoFile, times } from '../../support/loads.js';

const QUIRKS = ['badValueFailsRequest', 'emptyTextClears', 'restTakesNaAsText', 'everyParentNeedsType'];
const MEMOS = `Ext__c,Name,Account__r.Ext__c,Code__c,Body__c,Amount__c,Day__c,Moment__c,Time__c,Done__c,Tags__c
M0,Cleared,A0,#N/A,#N/A,#N/A,#N/A,#N/A,#N/A,#N/A,#N/A
M1,Kept,A1,,,,,,,,
M2,Full,A1,007,"two
lines, ""quoted""",1234567890123456.25,2027-03-04,2027-03-04T05:06:07+02:00,08:09:10,true,Blue;Red
M3,Refused,A0,bad,,,,,,,
M4,Orphan,A9,,,,,,,,
M5,,,,,1e3,,,,false,
`;

describe('a load by REST', () => {
  const home = useHome();

  /** The result files and the org's records, after loads of every kind. */
  async function outcomeBy(api, isOn) {
    const org = await home.startOrg({
      idSeries: 'AAA',
      quirks: Object.fromEntries(QUIRKS.map((name) => [name, isOn])),
      validationRules: [{ object: 'Memo__c', field: 'Code__c', pattern: '^bad', message: 'Bad code.' }],
    });
    const [Account__c] = addAccounts(org, 2);
    const old = { Name: 'Old', Account__c, Code__c: 'old', Amount__c: 5, Day__c: '2020-01-01', Done__c: true };
    const ids = org.insert(
      'Memo__c',
      ['M0', 'M1', 'Gone'].map((Ext__c) => ({ ...old, Ext__c })),
    );
    const results = [];
    for (const [content, step] of [
      [MEMOS, { externalId: 'Ext__c', verbatim: ['Code__c'] }],
      [csv('Id,Code__c', [`${ids[0]},new`, `${ids[1]},bad`]), { operation: 'update' }],
      ['Name,Account__r.Ext__c,Code__c\nKept,A1,matched\nMade,A1,made', { matchOn: ['Name'] }],
      [csv('Id', [ids[2], Account__c, ids[2].slice(0, 15)]), { operation: 'delete' }],
      ['LastName,Company\nAsh,Acme', { object: 'Lead' }],
      ['LastName,Company\nOak,Acme', { object: 'Lead', assignmentRule: 'Route Leads' }],
      ['Subject,Account:What.Ext__c\nCall,A1', { object: 'Task' }],
    ]) {
      const { files, effects } = await load(home, org, content, { ...step, api });
      results.push(
        effects,
        ...Object.values(files).flatMap((rows) => rows.map((row) => ({ ...row, sf__Run: '', sf__OrgId: '' }))),
      );
    }
    const records = ['Account', 'Memo__c', 'Lead', 'Task'].flatMap((object) => org.records(object));
    const isOwn = ([name]) => !/^(Created|LastModified|SystemModstamp)/.test(name);
    const plain = records.map((record) => Object.fromEntries(Object.entries(record).filter(isOwn)));
    // Users and queues have their org's own series.
    return JSON.parse(JSON.stringify([results, plain]).replace(/"(00[5G])\w{15}"/g, '"$1"'));
  }

  for (const isOn of [true, false]) {
    it(`has the outcome of one by Bulk, with what is unverified ${isOn ? 'on' : 'off'}`, async () => {
      const byBulk = await outcomeBy('bulk1', isOn);
      expect(byBulk[0][0]).to.include({ created: 1, updated: 2 });
      expect(await outcomeBy('rest', isOn)).to.deep.equal(byBulk);
    });
  }

  it('guesses at no checkbox, and clears no number that JSON cannot hold', () => {
    const sent = (type, values) => values.map((value) => fieldsOfLine([{ field: { name: 'F', type } }], [value]).F);
    expect(sent('boolean', ['TRUE', '1', 'false', '0', 'maybe'])).to.deep.equal([true, true, false, false, 'maybe']);
    expect(sent('double', ['1.5', 'NaN', 'Infinity'])).to.deep.equal([1.5, 'NaN', 'Infinity']);
  });

  it('has few requests in the org at once, and no two that share a lock', async () => {
    const org = await home.startOrg({ speed: 100 });
    const { state } = await load(home, org, memoFile(3000, addAccounts(org, 12)), { api: 'rest' });
    expect([state, org.statistics().lockFailures]).to.deep.equal(['succeeded', 0]);
    expect(org.statistics().mostCallsAtOnce).to.be.within(2, 4);
  });

  it('keeps the order of the file when it is serial', async () => {
    const org = await home.startOrg();
    await load(home, org, memoFile(500, addAccounts(org, 7)), { api: 'rest', serial: true });
    expect(org.records('Memo__c').map(({ Name }) => Name)).to.deep.equal(times(500, (row) => `M${row}`));
  });

  it('makes its requests smaller when they near five seconds, and larger again when they are quick', () => {
    const sizer = new CallSizer();
    const after = (msPerRow, fixedMs = 0) => (sizer.learn(sizer.rows, sizer.rows * msPerRow + fixedMs), sizer.rows);
    expect([after(15), after(60), after(60), after(1), after(1), after(0, 600_000)]).to.deep.equal([
      200, 50, 50, 100, 200, 10,
    ]);
  });
});
