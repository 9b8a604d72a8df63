import { expect } from 'chai';
import * as fc from 'fast-check';
import { invalidated } from '../../src/masking/invalidated.js';
import { draftMigration } from '../../src/migration/template.js';
import { migrationText } from '../../src/output/migrationView.js';
import { connectionTo, connectTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { times } from '../support/loads.js';

describe('planning a migration', () => {
  const children = (...objects) => objects.map((object) => ({ object }));
  const template = (limit) => ({ root: { object: 'Account', limit }, children: children('Contact', 'Assignment__c') });
  const home = useHome();
  const previewOf = async (migration) =>
    (await loaderFor(home, dev).plan({ migration, source: connectionTo(prod) })).migration;
  let prod, dev, orgs, accounts;

  before(async () => {
    prod = await home.startOrg({ quirks: { shuffleQueries: true } });
    dev = await home.startOrg({
      allowances: { storageMb: 1 },
      objects: { Contact: { without: ['Title'], fields: [{ name: 'Phone', type: 'phone', createable: false }] } },
    });
    orgs = { source: connectTo(prod), target: connectTo(dev) };
    // Account n has 10 n contacts and one assignment, to one of three projects.
    accounts = prod.insert(
      'Account',
      times(20, (n) => ({ Name: `Account ${n + 1}` })),
    );
    const projects = prod.insert(
      'Project__c',
      times(3, () => ({ Name: 'Project' })),
    );
    accounts.forEach((Id, n) => {
      prod.insert(
        'Contact',
        times(10 * (n + 1), () => ({ LastName: 'Contact', AccountId: Id })),
      );
      prod.insert('Assignment__c', [{ Account__c: Id, Project__c: projects[n % 3] }]);
    });
  });

  it('counts each object, and finds the largest limit that fits', async () => {
    const preview = await previewOf(template(12));
    expect(preview.objects.map(({ object, role, records }) => [object, role, records])).to.deep.equal([
      ['Account', 'root', 12],
      ['Contact', 'child', 780],
      ['Assignment__c', 'child', 12],
      ['Project__c', 'parent', 3],
    ]);
    // A megabyte holds 512 records: nine roots bring 471, and ten bring 573.
    expect(preview.storage).to.deep.equal({ neededMb: 807 / 512, leftMb: 1, largestLimit: 9, isEstimate: false });
    expect(migrationText(preview))
      .to.include('Contact: not copied, because the target lacks them: Title.')
      .and.include('Contact: not copied, because you cannot write them in the target: Phone.');
  });

  it('says that a limit beyond the roots that it read is an estimate', async () => {
    expect((await previewOf(template(8))).storage).to.include({ largestLimit: 10, isEstimate: true });
  });

  it('follows a hierarchy to any depth, and warns of a fallback owner with too many records', async () => {
    const [OwnerId] = prod.insert('User', [{ Username: 'gone@example.com', LastName: 'Gone' }]);
    let [ParentId] = prod.insert('Case', [{ Subject: 'Top' }]);
    for (let depth = 0; depth < 3; depth++) [ParentId] = prod.insert('Case', [{ ParentId }]);
    prod.insert(
      'Case',
      times(10_001, () => ({ ParentId, OwnerId })),
    );
    const preview = await previewOf({ root: { object: 'Case', limit: 1 }, children: children('Case') });
    expect(preview.total).to.equal(10_005);
    expect(migrationText(preview)).to.include('gets 10,001 records, which is ownership skew');
  });

  it('drafts the lookups that make each object a child, in any order', async () => {
    const given = children('opportunitylineitem', 'Task', 'Case', 'Opportunity', 'Contact', 'Memo__c');
    const draft = await draftMigration({ root: { object: 'Account' }, children: given }, orgs);
    expect(draft.children.map(({ object, via }) => `${object} ${via}`)).to.deep.equal([
      'OpportunityLineItem OpportunityId',
      'Task WhoId,WhatId',
      'Case AccountId',
      'Opportunity AccountId',
      'Contact AccountId',
      'Memo__c Account__c',
    ]);
    expect(draft.objects.Contact.fields).to.include.members(['LastName', 'Title']).and.not.include('Name');
  });

  for (const [name, changes] of Object.entries({
    BadFilterError: { root: { object: 'Account', where: '((' } },
    NotAChildError: { children: children('Product2') },
    MatchedObjectError: { children: children('User') },
    HoldsFilesError: { children: children('Attachment') },
    UnknownFieldError: { objects: { Contact: { blank: ['Emial'] } } },
    FallbackOwnerError: { fallbackOwner: "nobody'@example.com" },
  })) {
    it(`throws ${name}`, async () => {
      expect((await previewOf({ ...template(1), ...changes }).catch((error) => error)).name).to.equal(name);
    });
  }
});

describe('masking an email address', () => {
  it('gives an address that fits its field and ends in one ".invalid"', () => {
    const address = fc.emailAddress().filter((text) => text.length <= 80);
    const long = fc.integer({ min: 1, max: 74 }).map((local) => `${'a'.repeat(local)}@${'b'.repeat(75 - local)}.com`);
    fc.assert(
      fc.property(fc.oneof(address, long), (text) => {
        const masked = invalidated(text, 80);
        expect(masked)
          .to.match(/^[^@]*[^@.]@[^@]*[^@.]\.invalid$/)
          .and.have.length.at.most(80);
        if (text.length <= 72) expect(masked).to.equal(`${text}.invalid`);
        expect(invalidated(masked, 80)).to.equal(masked);
      }),
      { seed: 1 },
    );
  });
});
