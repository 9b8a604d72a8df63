import { expect } from 'chai';
import { loaderFor, loadPlan } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv } from '../support/loads.js';
import { errorsOf, snapshot, undo } from './support.js';

describe('undo, where the order of the writes matters,', () => {
  const home = useHome({ perTest: true });
  let org, a, b, c, d, before;

  async function start(fill = () => {}, settings = {}) {
    org = await home.startOrg(settings);
    [a, b, c, d] = addAccounts(org, 4);
    fill();
    org.passTime(5);
    before = snapshot(org);
  }
  const run = async (...steps) => {
    const named = steps.map((step, place) => ({ name: `step${place}`, object: 'Account', ...step }));
    expect((await loadPlan(home, org, named)).state).to.equal('succeeded');
  };
  const remove = (...ids) => ({ operation: 'delete', content: csv('Id', ids) });
  const set = (field, ...rows) => ({ operation: 'update', content: csv(`Id,${field}`, rows.map(String)) });
  async function expectUndone(options) {
    const report = await undo(home, org, options);
    expect(report.state, JSON.stringify(report.steps.map(({ causes }) => causes))).to.equal('succeeded');
    expect(snapshot(org)).to.deep.equal(before);
    return report;
  }
  const expectDoubt = async (id, options) =>
    expect((await errorsOf(home, await undo(home, org, options)))[id]).to.match(/^UNDO_IMPOSSIBLE:.*deleting/);
  const bUnderA = () => org.update('Account', [{ Id: b, ParentId: a }]);

  it('deletes created records whose lookups to each other forbid a delete', async () => {
    const guard = (name, object) => ({ name, type: 'reference', referenceTo: [object], onDelete: 'restrict' });
    const objects = {
      Account: { fields: [guard('Twin__c', 'Account')] },
      Contact: { fields: [guard('First_Case__c', 'Case')] },
    };
    await start(undefined, { objects });
    await run(
      { content: 'Name,Ext__c,Twin__r.Ext__c\nX,X,Y\nY,Y,X\nZ,Z,X\n' },
      { object: 'Contact', content: 'LastName,Ext__c,Account.Ext__c,First_Case__r.Ext__c\nAsh,C,Z,K\n' },
      { object: 'Case', content: 'Ext__c,Contact.Ext__c\nK,C\n' },
    );
    await expectUndone();
  });

  it('is tried in an org that refuses a circle in a hierarchy', async () => {
    await start(() =>
      org.update('Account', [
        { Id: b, ParentId: a },
        { Id: c, ParentId: b },
      ]),
    );
    const report = await loadPlan(home, org, [{ name: 'circle', object: 'Account', ...set('ParentId', [a, c]) }]);
    expect(Object.values(await errorsOf(home, report)).join()).to.match(/^CIRCULAR_DEPENDENCY/);
  });

  describe('of a lookup that a delete has cleared and a later step has set', () => {
    for (const api of ['bulk1', 'bulk2', 'rest']) {
      it(`gives the deleted target back, by ${api}`, async () => {
        await start(bUnderA);
        await run(remove(a), { ...set('ParentId,Site', [b, c, 'x'], [d, c, 'x']), api });
        const { runId, notes } = await expectUndone();
        expect(notes.join()).to.match(/may be left empty .*: Account\.ParentId\./);
        expect((await loaderFor(home, org).verify({ runId })).records).to.include({ different: 0, missing: 0 });
      });
    }

    it('gives back a target that went with its parent', async () => {
      let contacts;
      await start(() => {
        contacts = org.insert(
          'Contact',
          [a, c].map((AccountId) => ({ LastName: 'L', AccountId })),
        );
        org.update('Account', [{ Id: b, Primary_Contact__c: contacts[0] }]);
      });
      await run(remove(a), set('Primary_Contact__c', [b, contacts[1]]));
      await expectUndone();
    });

    for (const last of ['#N/A', 'c']) {
      it(`leaves it empty if only the run had set it to that target, and then to ${last}`, async () => {
        await start();
        await run(set('ParentId', [b, a]), remove(a), set('ParentId', [b, last === 'c' ? c : last]));
        await expectUndone();
      });
    }

    for (const [what, more] of Object.entries({
      'the record itself': () => [remove(b)],
      'its new target': () => [remove(c)],
      'a target in between': () => [remove(c), set('ParentId', [b, d])],
    })) {
      it(`says that it cannot tell when the run has also deleted ${what}`, async () => {
        await start(bUnderA);
        await run(remove(a), set('ParentId', [b, c]), ...more());
        await expectDoubt(b);
        await expectDoubt(b);
        expect([org.count('Account'), org.record(b).ParentId]).to.deep.equal([4, null]);
      });
    }

    it('says so when the target came back before the lookup could be cleared', async () => {
      await start(bUnderA);
      await run(remove(a), set('ParentId', [b, c]));
      org.colleague.update('Account', [{ Id: b, ParentId: d }]);
      expect((await errorsOf(home, await undo(home, org)))[b]).to.match(/^UNDO_CONFLICT/);
      await expectDoubt(b, { force: true });
    });

    for (const undeleteRestoresEveryLookup of [false, true]) {
      it(`says so of a standard one until it is filled, which the org ${undeleteRestoresEveryLookup ? 'does' : 'does not'}`, async () => {
        let contact;
        const objects = { Contact: { fields: [{ name: 'BankId', type: 'reference', referenceTo: ['Account'] }] } };
        await start(() => ([contact] = org.insert('Contact', [{ LastName: 'L', BankId: a }])), {
          objects,
          quirks: { undeleteRestoresEveryLookup },
        });
        await run(remove(a), { ...set('BankId', [contact, c]), object: 'Contact' });
        await expectDoubt(contact);
        if (!undeleteRestoresEveryLookup) org.update('Contact', [{ Id: contact, BankId: a }]);
        await expectUndone();
      });
    }
  });

  it('empties a lookup again that a late undelete has filled', async () => {
    await start();
    await run(set('ParentId', [b, a]), remove(a));
    const theirs = org.colleague.insert('Account', [{ Name: 'In the way', Ext__c: 'A0' }]);
    expect(await errorsOf(home, await undo(home, org))).to.have.keys([a]);
    org.colleague.delete('Account', theirs);
    await expectUndone();
  });

  describe('of records that were deleted with their parent and loaded again', () => {
    async function reload() {
      let memos;
      const memoOf = (Account__c, row) => ({ Name: 'M', Ext__c: `M${row}`, Account__c });
      await start(() => (memos = org.insert('Memo__c', [a, a, b].map(memoOf))));
      await run(
        remove(a),
        { content: 'Name,Ext__c\nAgain,A0\n' },
        { object: 'Memo__c', content: 'Name,Ext__c,Account__r.Ext__c\nAgain,m0,A0\nNew,M9,A0\n' },
        { ...set('Ext__c', [memos[2], 'M1']), object: 'Memo__c' },
      );
    }

    it('brings them back at once', async () => {
      await reload();
      await expectUndone();
    });

    it('takes a second time if the org will not release their keys', async () => {
      await reload();
      org.configure({ validationRules: [{ object: 'Account', field: 'Ext__c', pattern: '^$', message: 'No.' }] });
      expect((await undo(home, org)).state).to.equal('partial');
      await expectUndone();
    });
  });

  it('cuts a hierarchy that the run has turned round, but only where a circle could close', async () => {
    let e;
    await start(() => {
      [e] = org.insert('Account', [{ Name: 'Leaf', ParentId: d }]);
      org.update('Account', [
        { Id: b, ParentId: a },
        { Id: c, ParentId: b },
      ]);
    });
    await run(set('ParentId', [c, '#N/A'], [e, a]), set('ParentId', [a, c]));
    const rows = await Array.fromAsync(loaderFor(home).results((await expectUndone()).runId));
    expect(rows.filter(({ step }) => step === 'Account-release').map(({ cells }) => cells.Id)).to.deep.equal([a]);
  });

  it('releases no parent where moved records could close no circle', async () => {
    await start(() =>
      org.update('Account', [
        { Id: b, ParentId: a },
        { Id: c, ParentId: b },
      ]),
    );
    await run(set('ParentId', [b, d], [c, d]));
    org.configure({ validationRules: [{ object: 'Account', field: 'ParentId', pattern: '^$', message: 'No.' }] });
    const { steps, notes } = await expectUndone();
    expect(steps.map(({ name }) => name)).to.deep.equal(['Account-restore']);
    expect(notes.join()).not.to.include('make way');
  });

  it('says which record is without its released value while it cannot be restored, and what to do', async () => {
    await start(() => org.update('Account', [{ Id: b, Site: 'old' }]));
    await run(set('Ext__c', [a, 'X']), set('Ext__c,Site', [b, 'A0', 'new']));
    org.configure({ validationRules: [{ object: 'Account', field: 'Site', pattern: 'old', message: 'No.' }] });
    const { runId } = await loaderFor(home).status();
    const note = (await undo(home, org)).notes.find((text) => text.includes('make way'));
    expect(note).to.include(`Account.Ext__c of ${b}.`).and.include(`sf bulkload undo --run-id ${runId}`);
    expect(org.record(b).Ext__c).to.equal(null);
    org.configure({ validationRules: [] });
    await expectUndone();
  });

  it('keeps a created record that someone has put a restored one under again', async () => {
    let memo;
    await start(() => ([memo] = org.insert('Memo__c', [{ Name: 'M', Ext__c: 'M', Account__c: a }])));
    await run(
      { content: 'Name,Ext__c\nNew,N\n' },
      { object: 'Memo__c', externalId: 'Ext__c', content: 'Ext__c,Account__r.Ext__c\nM,N\n' },
    );
    const { Account__c } = org.record(memo);
    const theirs = org.colleague.insert('Contact', [{ LastName: 'Theirs', AccountId: Account__c }]);
    await undo(home, org);
    org.passTime(5);
    org.colleague.delete('Contact', theirs);
    org.colleague.update('Memo__c', [{ Id: memo, Account__c }]);
    expect([(await undo(home, org)).state, org.count('Memo__c')]).to.deep.equal(['partial', 1]);
  });
});
