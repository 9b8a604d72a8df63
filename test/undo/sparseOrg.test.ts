import { expect } from 'chai';
import { loaderFor, loadPlan } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, times } from '../support/loads.js';
import { relayTo } from '../support/relay.js';
import { undo } from './support.js';

const refusal = (errorCode, status = 400) => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify([{ errorCode, message: 'No.' }]),
});
const refusing =
  (pattern, ...reason) =>
  (asked) =>
    pattern.test(decodeURIComponent(asked.split(' ')[1].replaceAll('+', ' '))) ? refusal(...reason) : undefined;
const rewriting = (pattern, change) => async (asked, ask, request) => {
  if (!pattern.test(asked)) return undefined;
  delete request.headers['accept-encoding'];
  const { status, headers, body } = await ask();
  return { status, headers: { 'content-type': headers['content-type'] }, body: change(body) };
};
const without = (names) =>
  rewriting(/\/describe/, (body) => body.replace(new RegExp(`"name":"(${names})"`, 'g'), '"name":"No$1"'));

const ORGS = {
  'has no audit fields': without('CreatedDate|CreatedById|LastModifiedDate|LastModifiedById|SystemModstamp'),
  'has only SystemModstamp': without('CreatedDate|CreatedById|LastModifiedDate|LastModifiedById'),
  'refuses to show audit fields': refusing(/Created|LastModified|SystemModstamp/, 'INVALID_FIELD'),
  'refuses queryAll': refusing(/\/queryAll/, 'NOT_FOUND', 404),
  'refuses users, counts and made-up Ids': refusing(/FROM User|COUNT\(|WHERE Id = '/, 'MALFORMED_ID'),
  'does not stamp its jobs': rewriting(/\/async\/|\/jobs\//, (body) => body.replaceAll('systemModstamp', 'other')),
  'stamps records to the millisecond': rewriting(/\/query/, (body) => body.replaceAll('.000+0000', '.500+0000')),
};

describe('undo and verify in an org that', () => {
  const home = useHome({ perTest: true });

  for (const [name, answer] of Object.entries(ORGS)) {
    it(name, async () => {
      const org = await home.startOrg();
      const [changed, edited, deleted] = addAccounts(org, 3);
      const seen = await relayTo(home, org, answer);
      org.passTime(5);
      const { files } = await loadPlan(home, seen, [
        { object: 'Account', externalId: 'Ext__c', content: 'Ext__c,Name\nN0,New\nN1,New\nA0,Ours\nA1,Ours\n' },
        { object: 'Account', name: 'gone', operation: 'delete', content: csv('Id', [deleted]) },
      ]);
      const [created, adopted] = files.succeeded.map((row) => row.sf__Id);
      expect((await loaderFor(home, seen).verify()).records).to.deep.equal({ same: 5, different: 0, missing: 0 });
      org.passTime(5);
      org.colleague.update('Account', [{ Id: edited, Name: 'Theirs' }]);
      org.colleague.insert('Contact', [{ LastName: 'Theirs', AccountId: adopted }]);

      expect((await undo(home, seen)).rows).to.include({ succeeded: 3, failed: 2 });
      expect([changed, edited].map((id) => org.record(id).Name)).to.deep.equal(['Account 0', 'Theirs']);
      expect([deleted, created, adopted].map((id) => org.fate(id))).to.deep.equal(['live', 'binned', 'live']);
    });
  }

  for (const takesSemiJoins of [true, false]) {
    it(`${takesSemiJoins ? 'takes' : 'refuses'} semi-joins finds later files and tasks under many new records`, async () => {
      const org = await home.startOrg();
      const content = csv(
        'Name',
        times(10_001, (row) => `A${row}`),
      );
      const { files } = await loadPlan(home, org, [{ object: 'Account', content }]);
      const kept = files.succeeded.slice(-2).map((row) => row.sf__Id);
      org.passTime(5);
      org.colleague.insert('Task', [{ Subject: 'Call', WhatId: kept[0] }]);
      const file = { Title: 'Offer', PathOnClient: 'offer.txt', VersionData: 'eA==' };
      const [version] = org.colleague.insert('ContentVersion', [file]);
      const { ContentDocumentId } = org.record(version);
      org.colleague.insert('ContentDocumentLink', [{ ContentDocumentId, LinkedEntityId: kept[1], ShareType: 'V' }]);

      await undo(home, takesSemiJoins ? org : await relayTo(home, org, refusing(/IN \(SELECT/, 'MALFORMED_QUERY')));
      expect(org.records('Account').map(({ Id }) => Id)).to.have.members(kept);
      const questions = [...org.jobs().map(({ object }) => object), ...org.requests.map(({ url }) => url)];
      if (takesSemiJoins)
        expect(questions.filter((text) => text.includes('ContentDocumentLink'))).to.have.length.below(6);
    });
  }

  it('runs out of time looking for later children deletes nothing, until it answers', async () => {
    const org = await home.startOrg();
    await loadPlan(home, org, [{ object: 'Account', content: 'Name\nNew\n' }]);
    const slow = await relayTo(home, org, refusing(/FROM Contact/, 'QUERY_TIMEOUT'));
    const { message } = await undo(home, slow).then(
      ({ stop }) => stop,
      (error) => error,
    );
    expect([message, org.count('Account')]).to.satisfy(([text, count]) => /later Contact/.test(text) && count === 1);
    expect((await undo(home, org)).state).to.equal('succeeded');
  });
});
