import { expect } from 'chai';
import { loaderFor, loadPlan } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv } from '../support/loads.js';
import { errorsOf, snapshot, undo } from './support.js';

const OBJECTS = ['Account', 'Contact', 'Memo__c', 'Task', 'Opportunity', 'OpportunityContactRole'];

describe('undo, of the records that come back with their parents,', () => {
  const home = useHome({ perTest: true });
  let org, a, b, c, before;

  async function start(fill = () => {}, settings = {}) {
    org = await home.startOrg(settings);
    [a, b, c] = addAccounts(org, 3);
    fill();
    org.passTime(5);
    before = snapshot(org, OBJECTS);
  }
  const run = async (...steps) => {
    const named = steps.map((step, place) => ({ name: `step${place}`, object: 'Account', ...step }));
    expect((await loadPlan(home, org, named)).state).to.equal('succeeded');
  };
  const add = (object, record) => org.insert(object, [record])[0];
  const contactOf = (AccountId, more) => add('Contact', { LastName: 'L', AccountId, ...more });
  const memoOf = (Account__c, more) => add('Memo__c', { Name: 'M', Account__c, ...more });
  const dealOf = (AccountId, more) =>
    add('Opportunity', { Name: 'O', StageName: 'Prospecting', CloseDate: '2027-01-01', AccountId, ...more });
  const remove = (...ids) => ({ operation: 'delete', content: csv('Id', ids) });
  const set = (object, field, ...row) => ({ object, operation: 'update', content: `Id,${field}\n${row}\n` });
  const blockUndelete = (Ext__c) => org.colleague.insert('Account', [{ Name: 'In the way', Ext__c }]);
  async function expectUndone(options) {
    const report = await undo(home, org, options);
    expect(report.state, JSON.stringify(report.steps.map(({ causes }) => causes))).to.equal('succeeded');
    expect(snapshot(org, OBJECTS)).to.deep.equal(before);
    expect((await loaderFor(home, org).verify({ runId: report.runId })).records).to.include({
      different: 0,
      missing: 0,
    });
  }

  describe('gives back the lookup', () => {
    const LOOKUPS = {
      "of a task to the other parent's contact": () => add('Task', { WhatId: a, WhoId: contactOf(b) }),
      'of a task to the other parent': () => add('Task', { WhatId: b, WhoId: contactOf(a) }),
      "of a memo to the other parent's memo": () => memoOf(a, { Parent__c: memoOf(b) }),
      "of a parent to the other's contact": () => org.update('Account', [{ Id: a, Primary_Contact__c: contactOf(b) }]),
      'that cannot be written': () => dealOf(a, { ContactId: contactOf(b) }),
    };
    for (const [what, fill] of Object.entries(LOOKUPS)) {
      it(what, async () => {
        await start(fill);
        await run(remove(a, b));
        await expectUndone();
      });
    }

    it('of a task that went with the second of its two parents', async () => {
      await start(() => add('Task', { WhatId: b, WhoId: contactOf(a) }));
      await run(remove(a), remove(b));
      await expectUndone();
    });

    it('of a record that cannot come back before that contact', async () => {
      let task;
      await start(() => (task = add('Task', { WhoId: contactOf(b) })));
      await run({ ...remove(task), object: 'Task' }, remove(b));
      await expectUndone();
    });

    it('once its target is back too, unless someone has set it meanwhile', async () => {
      let memos;
      await start(() => (memos = [0, 1].map(() => memoOf(a, { Parent__c: memoOf(b) }))));
      await run(remove(a, b));
      const theirs = blockUndelete('A1');
      expect(await errorsOf(home, await undo(home, org))).to.have.keys([b, ...memos]);
      org.colleague.delete('Account', theirs);
      org.colleague.update('Memo__c', [{ Id: memos[0], Parent__c: memos[1] }]);
      expect(await errorsOf(home, await undo(home, org))).to.have.keys([memos[0]]);
      await expectUndone({ force: true });
    });
  });

  it('names a lookup that it could not write again, before and after', async () => {
    await start(() => dealOf(a, { ContactId: contactOf(b) }));
    await run(remove(a, b));
    let question;
    const report = await undo(home, org, { noPrompt: false, confirm: async (asked) => !!(question = asked) });
    expect(question.objects).to.deep.equal([{ object: 'Account', toDelete: 0, toRestore: 0, toUndelete: 2 }]);
    for (const { notes } of [question, report]) expect(notes.join()).to.match(/left empty.*Opportunity\.ContactId/);
  });

  it('saves no record whose lookups are back, and none that was deleted on its own', async () => {
    let task;
    await start(() => {
      const WhoId = contactOf(b);
      task = add('Task', { WhatId: a, WhoId });
      org.colleague.delete('Task', [add('Task', { WhatId: a, WhoId })]);
    });
    await run(remove(a, b));
    const saves = org.saves(task);
    await expectUndone();
    expect(org.saves(task)).to.equal(saves);
  });

  const heir = { object: 'Memo__c', content: 'Name,Ext__c,Account__r.Ext__c\nHeir,K,A0\n' };

  it('deletes a created record that comes back only at the second try', async () => {
    await start();
    await run(heir, remove(a));
    const theirs = blockUndelete('A0');
    expect((await undo(home, org)).state).to.equal('partial');
    org.colleague.delete('Account', theirs);
    await expectUndone();
  });

  describe('makes way for an old value', () => {
    const removeHeir = { object: 'Memo__c', operation: 'delete', matchOn: ['Ext__c'], content: 'Ext__c\nK\n' };
    let memo;

    it('that a created record brings back', async () => {
      await start(() => (memo = memoOf(b, { Ext__c: 'K' })));
      await run(set('Memo__c', 'Ext__c', memo, 'L'), heir, remove(a));
      await expectUndone();
    });

    it('but not in a created record that the run deleted on its own', async () => {
      await start(() => (memo = add('Contact', { LastName: 'L', Ext__c: 'K' })));
      const contacts = { object: 'Contact', content: 'LastName,Ext__c,Account.Ext__c\nHeir,K,A0\n' };
      await run(set('Contact', 'Ext__c', memo, 'L'), contacts, { ...removeHeir, object: 'Contact' }, remove(a));
      await expectUndone();
    });

    it('that was swapped with a deleted record', async () => {
      await start();
      const key = (id, value) => set('Account', 'Ext__c', id, value);
      await run(key(a, 'X'), key(b, 'A0'), key(a, 'A1'), remove(b));
      await expectUndone();
    });

    for (const gone of ['child', 'parent']) {
      it(`in a hierarchy that the run turned round before it deleted the ${gone}`, async () => {
        await start(() => org.update('Account', [{ Id: a, ParentId: b }]));
        const parent = (id, value) => set('Account', 'ParentId', id, value);
        await run(parent(a, c), parent(b, a), remove(gone === 'child' ? b : a));
        await expectUndone();
      });
    }
  });
});
