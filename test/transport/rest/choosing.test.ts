import { expect } from 'chai';
import { load, loadPlan, resume, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, errorOf, expectOrgToAgree, memoFile, times, writesTo } from '../../support/loads.js';
import { relayTo } from '../../support/relay.js';

const callsTo = (org) => org.requests.filter(({ kind }) => kind === 'save').length;
const refusal = (status, errorCode) => ({ status, body: JSON.stringify([{ errorCode, message: 'No.' }]) });

describe('the API of a step', () => {
  const home = useHome();
  const names = (count) =>
    csv(
      'Name,Ext__c',
      times(count, (row) => `A${row},A${row}`),
    );
  const upsert = { externalId: 'Ext__c' };

  for (const [api, what, rows, step, settings, options] of [
    ['rest', '200 rows', 200, {}, {}],
    ['rest', '200 rows when the day has no batches left', 200, {}, { allowances: { batches: 0 } }],
    ['rest', 'an upsert into production', 5, upsert, { sandbox: false }],
    ['rest', 'any number of rows on request', 450, { api: 'rest' }, { sandbox: false }],
    ['bulk1', '201 rows', 201, {}, {}],
    ['bulk1', 'a trial of a large step', 201, {}, {}, { first: 5 }],
    ['bulk1', 'an insert into production', 5, {}, { sandbox: false }],
    ['bulk1', 'an upsert by other fields into production', 5, { matchOn: ['Name'] }, { sandbox: false }],
    ['bulk1', 'batches that are tuned', 5, { serial: true }, {}],
  ]) {
    it(`is ${api} for ${what}`, async () => {
      const org = await home.startOrg(settings);
      const report = await load(home, org, names(rows), { object: 'Account', ...step }, options);
      expect([report.steps[0].api, org.count('Account')]).to.deep.equal([api, options?.first ?? rows]);
      expect(api === 'rest' ? org.statistics().batches : callsTo(org)).to.equal(0);
    });
  }

  it('is Bulk for a hard delete, which refuses REST', async () => {
    const org = await home.startOrg({ permissions: { hardDelete: true } });
    const [content, step] = [csv('Id', addAccounts(org, 2)), { object: 'Account', operation: 'hardDelete' }];
    expect((await errorOf(load(home, org, content, { ...step, api: 'rest' }))).name).to.equal(
      'HardDeleteNeedsBulkError',
    );
    expect((await load(home, org, content, step)).steps[0].api).to.equal('bulk1');
  });

  it('refuses a later step that its API cannot do before any step loads', async () => {
    const org = await home.startOrg({ permissions: { hardDelete: true } });
    const [id] = addAccounts(org, 1);
    home.write('note.txt', 'A note');
    const file = { object: 'Attachment', content: 'Name,Body,ParentId\nnote.txt,note.txt,' + id };
    for (const [later, name] of [
      [
        { object: 'Account', content: csv('Id', [id]), operation: 'hardDelete', api: 'rest' },
        'HardDeleteNeedsBulkError',
      ],
      [{ ...file, api: 'rest' }, 'FilesNeedBulk1Error'],
      [{ ...file, api: 'bulk2' }, 'FilesNeedBulk1Error'],
    ]) {
      const first = {
        name: 'first',
        object: later.object === 'Account' ? 'Account' : 'Project__c',
        content: 'Name\nA',
      };
      expect([(await errorOf(loadPlan(home, org, [first, later]))).name, writesTo(org)]).to.deep.equal([name, []]);
    }
  });

  it('becomes REST for an object that Bulk refuses, unless Bulk was asked for', async () => {
    const org = await home.startOrg({ objects: { Project__c: { bulk: false } } });
    const asked = await errorOf(load(home, org, names(450), { object: 'Project__c', api: 'bulk1' }));
    expect([asked.name, org.count('Project__c')]).to.deep.equal(['LoadRefusedError', 0]);
    const { state, notes } = await load(home, org, names(450), { object: 'Project__c' });
    expect([state, org.count('Project__c'), callsTo(org)]).to.deep.equal(['succeeded', 450, 3]);
    expect(notes.join()).to.include('went by REST');
  });

  it('becomes Bulk after a governor limit', async () => {
    const org = await home.startOrg();
    const error = { statusCode: 'CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY', message: 'Too many SOQL queries: 101' };
    const other = await relayTo(home, org, (asked, _, { body }) => {
      if (!asked.includes('composite/sobjects')) return undefined;
      const results = JSON.parse(body).records.map(() => ({ success: false, errors: [error] }));
      return { status: 200, body: JSON.stringify(results) };
    });
    const { state, notes, files } = await load(home, other, memoFile(900, addAccounts(org, 90)), { api: 'rest' });
    expect([state, notes.join().includes('went on by Bulk')]).to.deep.equal(['succeeded', true]);
    expectOrgToAgree(org, files);
  });

  it('becomes Bulk when the org refuses REST, unless REST was asked for', async () => {
    const org = await home.startOrg();
    const other = await relayTo(home, org, (asked) =>
      /composite/.test(asked) ? refusal(404, 'NOT_FOUND') : undefined,
    );
    const stopped = await load(home, other, names(3), { object: 'Account', api: 'rest' });
    expect([stopped.stop.reason, stopped.rows.unprocessed]).to.deep.equal(['LoadRefused', 3]);
    await resume(home, other, stopped, { settings: { api: 'bulk2' } });
    expect((await load(home, other, 'Name\nB', { object: 'Account' })).steps[0].api).to.equal('bulk1');
    expect(org.count('Account')).to.equal(4);
  });

  it('halves a request that the org refuses whole, down to the row at fault', async () => {
    const org = await home.startOrg();
    const other = await relayTo(home, org, (asked) =>
      /composite.*"A7"/.test(asked) ? refusal(400, 'JSON_PARSER_ERROR') : undefined,
    );
    const { files } = await load(home, other, names(20), { object: 'Account', api: 'rest' });
    expect([files.failed.map(({ Name }) => Name), org.count('Account')]).to.deep.equal([['A7'], 19]);
  });

  describe('beside a duplicate rule', () => {
    const rule = (action, fields) => ({ object: 'Account', fields, action, message: action });
    const duplicateRules = [rule('alert', ['Name']), rule('block', ['Site'])];
    const content = (rows) => csv('Name,Site', ['Account 0,', 'Other,taken', ...times(rows, (row) => `New ${row},`)]);
    async function start() {
      const org = await home.startOrg({ duplicateRules });
      addAccounts(org, 1, () => ({ Site: 'taken' }));
      return org;
    }
    const errorsOf = ({ files }) => files.failed.map(({ sf__Error }) => sf__Error.split(':')[1]);

    it('names the flag, with which a retry sends those rows by REST alone', async () => {
      const org = await start();
      const first = await load(home, org, content(300), { object: 'Account' });
      expect([errorsOf(first), first.notes.join().includes('--allow-duplicates')]).to.deep.equal([
        ['alert', 'block'],
        true,
      ]);
      const before = writesTo(org).length;
      const again = await retry(home, org, first, { settings: { allowDuplicates: true } });
      expect([errorsOf(again), writesTo(org).length - before, callsTo(org)]).to.deep.equal([['block'], 1, 1]);
      expect([org.count('Account'), again.notes.join().includes('That rule blocks')]).to.deep.equal([302, true]);
    });

    it('refuses the flag on an API version without it, and lets a run that has begun go on', async () => {
      const org = Object.create(await start(), { apiVersion: { value: '51.0' } });
      const refused = await errorOf(load(home, org, content(300), { object: 'Account', allowDuplicates: true }));
      expect([refused.name, writesTo(org)]).to.deep.equal(['DuplicatesNeedVersionError', []]);
      const first = await load(home, org, content(300), { object: 'Account' });
      const again = await retry(home, org, first, { settings: { allowDuplicates: true } });
      expect([again.state, errorsOf(again), callsTo(org)]).to.deep.equal(['partial', ['alert', 'block'], 0]);
      expect(again.notes).to.include(refused.message);
    });

    for (const api of ['bulk1', 'bulk2', 'rest']) {
      it(`saves the alerted rows of a run by ${api}, before their children`, async () => {
        const org = await start();
        const accounts = 'Name,Site,Ext__c,Parent.Ext__c\nAccount 0,,K1,\nOther,taken,K2,\nChild,,K3,K1\nPlain,,K4,';
        const { rows, steps } = await loadPlan(home, org, [
          { object: 'Account', content: accounts, api, allowDuplicates: true },
          { content: 'Name,Account__r.Ext__c\nM,K1', api },
        ]);
        expect([rows.succeeded, rows.failed, steps[0].api, org.count('Account')]).to.deep.equal([4, 1, api, 4]);
      });
    }
  });
});
