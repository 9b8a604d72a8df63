import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { load, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, times } from '../support/loads.js';

describe('diff', () => {
  const home = useHome({ perTest: true });
  const KEYED = { object: 'Account', externalId: 'Ext__c' };
  const stepsOf = (steps) =>
    steps.map(({ content, ...step }, index) => ({ ...KEYED, ...step, file: home.write(`${index}.csv`, content) }));
  const diff = (org, steps, options = {}, loaderOptions = {}) =>
    loaderFor(home, org, loaderOptions).diff({ steps: stepsOf(steps) }, { folder: home.path('out'), ...options });
  const listed = (name) => parse(home.read(`out/${name}.csv`), { bom: true }).slice(1);
  const refusal = (call) => call.then(expect.fail, (error) => error);

  it('counts and lists the values that are set, changed, cleared and kept, and changes nothing', async () => {
    const org = await home.startOrg();
    const ids = addAccounts(org, 5, (index) => ({ Phone: index > 0 ? '1' : null }));
    const before = structuredClone(org.records('Account'));
    const rows = ['A0,Account 0,5', 'A1,=1+1,1', 'A2,Account 2,#N/A', 'A3,Account 3,', 'B,Né,', 'C,,'];
    const result = await diff(org, [{ content: csv('Ext__c,Name,Phone', rows) }]);

    expect(result.effects).to.deep.equal({ created: 1, updated: 3, deleted: 0, unchanged: 1 });
    expect([result.needlessUpdates, result.rows.failed]).to.deep.equal([1, 1]);
    expect(result.steps[0].fields)
      .to.have.length(2)
      .and.containSubset([
        { field: 'Name', set: 0, changed: 1, cleared: 0, kept: 0 },
        { field: 'Phone', set: 1, changed: 0, cleared: 1, kept: 1 },
      ]);
    expect(listed('Account-diff').map((line) => line.join('|').replace(/:.*/, ''))).to.deep.equal([
      `2|${ids[0]}|set|Phone||5`,
      `3|${ids[1]}|changed|Name|Account 1|'=1+1`,
      `4|${ids[2]}|cleared|Phone|1|`,
      '6||created|||',
      '7||failed|||REQUIRED_FIELD_MISSING',
    ]);
    expect(org.records('Account')).to.deep.equal(before);
    expect(readdirSync(home.stateDir)).not.to.include('runs');
  });

  it('calls no row unchanged that an assignment rule may give another owner', async () => {
    const org = await home.startOrg();
    org.insert('Case', [{ Ext__c: 'C', Subject: 'same' }]);
    const step = { object: 'Case', assignmentRule: 'Route Cases', content: 'Ext__c,Subject\nC,same' };
    expect((await diff(org, [step])).effects).to.include({ updated: 1, unchanged: 0 });
  });

  it('foresees that a required field cannot be cleared', async () => {
    const org = await home.startOrg();
    addAccounts(org, 1);
    const { steps } = await diff(org, [{ content: 'Ext__c,Name\nA0,#N/A' }]);
    expect(steps[0].rows.failed).to.equal(1);
  });

  it('has a second pass look for parents before a later step makes them, as a run does', async () => {
    const org = await home.startOrg();
    const linked = (column, field, from) => ({ key: 'Ext__c', columns: { [column]: { field, from } } });
    const steps = [
      { name: 'firms', ...linked('Main', 'Primary_Contact__c', 'people'), content: 'Ext__c,Name,Main\nA,a,LATE\n' },
      {
        name: 'people',
        object: 'Contact',
        ...linked('Firm', 'AccountId', 'firms'),
        content: 'Ext__c,LastName,Firm\nC,c,A\n',
      },
      { name: 'late', object: 'Contact', content: 'Ext__c,LastName\nLATE,l\n' },
    ];
    const failedIn = (result) => result.steps.map(({ rows }) => rows.failed);
    expect(failedIn(await diff(org, steps))).to.deep.equal([1, 0, 0]);
    expect(failedIn(await loaderFor(home, org).run({ steps: stepsOf(steps) }))).to.deep.equal([1, 0, 0]);
  });

  it('lets a row take a unique value that an earlier row gives up', async () => {
    const org = await home.startOrg();
    const ids = addAccounts(org, 4);
    const content = csv('Id,Ext__c', [`${ids[0]},new`, `${ids[1]},A0`, `${ids[2]},A3`]);
    const step = { object: 'Account', operation: 'update', externalId: undefined };
    const { rows } = await diff(org, [{ ...step, content }]);
    expect(rows).to.include({ succeeded: 2, failed: 1 });
    expect((await load(home, org, content, step)).rows).to.include(rows);
  });

  describe('foresees the failures of a run, and no others, where', () => {
    const byId = { operation: 'update', externalId: undefined };
    const contacts = (header, ...parents) => ({
      object: 'Contact',
      externalId: undefined,
      content: csv(
        `LastName,${header}`,
        parents.map((parent, row) => `L${row},${parent}`),
      ),
    });
    const cases = {
      'two rows want one unique value': ([a, b]) => [1, { ...byId, content: `Id,Ext__c\n${a},new\n${b},NEW\n` }],
      'one of the rows for a record wants a unique value that is taken': ([a]) => [
        1,
        { ...byId, content: `Id,Ext__c\n${a},new\n${a},A1\n` },
      ],
      'a step makes a namesake of a parent': () => [
        1,
        { content: 'Ext__c,Name\nN,ACCOUNT 0\n' },
        contacts('Account.Name', 'Account 0', 'Account 1'),
      ],
      'steps rename and delete parents': ([a, b]) => [
        2,
        { ...byId, content: `Id,Name\n${a},Other\n` },
        { ...byId, operation: 'delete', content: `Id\n${b}\n` },
        contacts('Account.Name', 'Account 0', 'Account 1', 'other'),
      ],
      "a step hands a parent's name on": () => [
        0,
        { content: 'Ext__c,Name\nA0,Old\nN,Account 0\n' },
        contacts('Account.Name', 'Account 0'),
      ],
      'a parent has a name only between two rows': () => [
        0,
        { content: 'Ext__c,Name\nN,New\n' },
        { content: 'Ext__c,Name\nA0,New\nA0,Other\n' },
        contacts('Account.Name', 'New'),
      ],
      "a child spells its new parent's key in another case": () => [
        0,
        { key: 'Ext__c', content: 'Ext__c,Name\nN,New\n' },
        { ...contacts('Firm', 'n'), columns: { Firm: { field: 'AccountId', from: 's0' } } },
      ],
    };
    for (const [what, make] of Object.entries(cases)) {
      it(what, async () => {
        const org = await home.startOrg();
        const [failed, ...steps] = make(addAccounts(org, 2));
        const plan = steps.map((step, index) => ({ ...step, name: `s${index}` }));
        const foreseen = await diff(org, plan);
        const { rows } = await loaderFor(home, org).run({ steps: stepsOf(plan) }, { noPrompt: true });
        expect([foreseen.rows.failed, rows.failed]).to.deep.equal([failed, failed]);
        expect(JSON.stringify(foreseen.steps.map(({ causes }) => causes))).not.to.include('~');
      });
    }
  });

  describe('with absent', () => {
    it('spares failing and filtered rows, other steps and records without a key, and loads as a delete', async () => {
      const org = await home.startOrg();
      const ids = addAccounts(org, 6);
      org.insert('Account', [{ Name: 'No key' }]);
      const content = csv('Ext__c,NumberOfEmployees,Use', ['a0,1,y', 'A1,many,y', 'A2,1,n', 'A3,1,y']);
      const steps = [
        { content, name: 'one', filter: "Use = 'y'" },
        { content: csv('Id,Phone', [`${ids[4]},1`]), name: 'two', externalId: undefined, operation: 'update' },
      ];
      const result = await diff(org, steps.slice(0, 1), { absent: true });
      expect([result.steps[0].absent, result.rows.failed, result.rows.skipped]).to.deep.equal([2, 1, 1]);

      await diff(org, steps, { absent: true });
      expect(listed('one-absent').map((line) => line.slice(0, 3))).to.deep.equal([[ids[5], 'A5', 'Account 5']]);
      const step = { object: 'Account', operation: 'delete' };
      const elsewhere = load(home, await home.startOrg(), home.read('out/one-absent.csv'), step);
      expect((await refusal(elsewhere)).name).to.equal('IdsOfOtherOrgError');
      expect((await load(home, org, home.read('out/one-absent.csv'), step)).effects.deleted).to.equal(1);
    });

    it('goes by the fields to match on, parents included, and warns when most records are absent', async () => {
      const org = await home.startOrg();
      const accounts = addAccounts(org, 3);
      const ids = org.insert(
        'Contact',
        accounts.map((AccountId) => ({ LastName: 'Lee', AccountId })),
      );
      const step = { object: 'Contact', externalId: undefined, matchOn: ['LastName', 'Account.Ext__c'] };
      const events = [];
      const content = csv('LastName,Account.Ext__c', ['LEE,A1']);
      await diff(org, [{ content, ...step }], { absent: true }, { onEvent: (event) => events.push(event) });
      expect(listed('Contact-absent').map(([id]) => id)).to.have.members([ids[0], ids[2]]);
      expect(events.map(({ message }) => message).join()).to.include('2 of 3');
    });

    it('is refused without a key, for a delete, and for a key that cannot be read', async () => {
      const org = await home.startOrg();
      const ids = addAccounts(org, 30);
      const nameOf = async (step) =>
        (await refusal(diff(org, [{ externalId: undefined, ...step }], { absent: true }))).name;
      expect(await nameOf({ content: 'Name\nA\n' })).to.equal('AbsentNeedsKeyError');
      expect(await nameOf({ content: csv('Id', ids), operation: 'delete' })).to.equal('AbsentNeedsKeyError');
      const content = csv(
        'Id,Phone',
        [...ids.slice(1), ids[0].slice(0, 12)].map((id) => `${id},1`),
      );
      expect(await nameOf({ content, operation: 'update' })).to.equal('AbsentBadKeyError');
    });
  });

  describe('gives the effects and outcomes that a run which skips unchanged rows then has', () => {
    for (const seed of times(Number(process.env.DIFF_SEEDS ?? 12), (index) => index + 1)) {
      it(`for seed ${seed}`, async () => {
        let state = seed * 7919;
        const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
        const pick = (...choices) => choices[below(choices.length)];
        const rows = (header, make) => csv(header, times(3 + below(8), make));

        const org = await home.startOrg();
        const ids = addAccounts(org, 6, (index) => ({ Phone: `${index % 2}` }));
        org.insert(
          'Contact',
          times(4, (index) => ({ LastName: `L${index % 3}`, Ext__c: `C${index}`, AccountId: ids[index] })),
        );
        const key = () => `A${below(9)}`;
        const named = (own = key()) => `${own},${pick(`Account ${own[1]}`, `Account ${own[1]}`, 'Other')}`;
        const phone = () => pick('0', '1', '', '#N/A');
        const kinds = [
          () => ({ content: rows('Ext__c,Name,Phone', () => `${named()},${phone()}`) }),
          () => ({
            content: rows('Ext__c,Name,Parent.Ext__c', (row) => `${named(`A${row}`)},${row ? `A${below(row)}` : ''}`),
          }),
          () => ({
            content: rows('Ext__c,Phone,Use', () => `${key()},${phone()},${pick('y', 'n')}`),
            filter: "Use = 'y'",
          }),
          () => ({
            content: rows('Id,Phone', () => `${pick(...ids)},${phone()}`),
            externalId: undefined,
            operation: 'update',
          }),
          () => ({ content: rows('Ext__c,Name', () => named()), externalId: undefined }),
          () => ({
            content: rows('Name,Phone', () => `${pick('Other', `Account ${below(9)}`)},${phone()}`),
            externalId: undefined,
            matchOn: ['Name'],
            operation: pick('upsert', 'update'),
          }),
        ];
        // The two files name each other's rows, so one lookup waits for a second pass.
        const circle = () => [
          {
            key: 'Ext__c',
            columns: { Main: { field: 'Primary_Contact__c', from: 's1' } },
            content: rows('Ext__c,Name,Main', (row) => `${named(`A${row}`)},${pick('', `C${below(6)}`)}`),
          },
          {
            object: 'Contact',
            key: 'Ext__c',
            columns: { Firm: { field: 'AccountId', from: 's0' } },
            content: rows('Ext__c,LastName,Firm', (row) => `C${row},L${row % 3},A${pick(row, below(9))}`),
          },
        ];
        const contacts = () => ({
          object: 'Contact',
          content: rows('Ext__c,LastName,Account.Ext__c', () => `C${below(6)},L${below(3)},${key()}`),
        });
        const deletes = pick(
          { content: csv('Id', [ids[5], ids[4], ids[5]]) },
          { content: csv('Ext__c', ['A5', 'A8', 'A7']), matchOn: ['Ext__c'] },
        );
        const steps = seed % 4 === 0 ? circle() : times(1 + below(3), () => pick(...kinds)());
        const ending = below(4);
        if (ending < 2) steps.push(contacts());
        else if (ending === 2)
          // The circle's steps name each other by their places.
          steps.splice(seed % 4 === 0 ? 2 : below(steps.length + 1), 0, {
            ...deletes,
            externalId: undefined,
            operation: 'delete',
          });
        const skipUnchanged = below(3) > 0;
        const plan = steps.map((step, index) => ({ ...step, name: `s${index}`, skipUnchanged }));

        const foreseen = await diff(org, plan);
        const skipping = plan.map((step) => ({ ...step, skipUnchanged: true }));
        const report = await loaderFor(home, org).run({ steps: stepsOf(skipping) }, { noPrompt: true });
        const countsOf = ({ steps: all }) =>
          all.map(({ effects, rows: { failed, skipped } }) => ({ ...effects, failed, skipped }));
        expect(countsOf(foreseen), JSON.stringify(plan)).to.deep.equal(countsOf(report));
        // A delete empties the lookups that earlier steps have sent, and verify rightly says so.
        const live = ['Account', 'Contact'].flatMap((object) => org.records(object).map(({ Id }) => Id));
        const isEmptied = ({ org: stored, file }) => stored === '' && file.length === 18 && !live.includes(file);
        const { steps: checked } = await loaderFor(home, org).verify();
        const differences = checked.flatMap(({ fields }) => fields.flatMap(({ examples }) => examples));
        expect(
          differences.filter((each) => !isEmptied(each)),
          JSON.stringify(plan),
        ).to.deep.equal([]);
        expect(checked.filter(({ notDeleted }) => notDeleted > 0)).to.deep.equal([]);
      });
    }
  });
});
