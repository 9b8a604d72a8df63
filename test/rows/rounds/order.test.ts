import { expect } from 'chai';
import * as fc from 'fast-check';
import { load } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, times } from '../../support/loads.js';

describe('rows that depend on each other', () => {
  const home = useHome();
  const UPSERT = { object: 'Account', externalId: 'Ext__c' };
  const noBad = { validationRules: [{ object: 'Account', field: 'Site', pattern: '^bad', message: 'Bad site.' }] };
  const byKey = (org, object = 'Account') =>
    Object.fromEntries(org.records(object).map((record) => [record.Ext__c, record]));

  it('gives any rows for one record the effect that they would have one after another', async () => {
    const org = await home.startOrg();
    const cell = fc.constantFrom('', '#N/A', 'x', 'y', 'z');
    const row = fc.tuple(fc.constantFrom('k1', 'K1', 'k2', 'k3'), cell, cell);
    let run = 0;
    const property = fc.asyncProperty(
      fc.array(row, { minLength: 1, maxLength: 25 }),
      fc.constantFrom('bulk1', 'bulk2'),
      async (rows, api) => {
        const prefix = `r${run++}`;
        const { files } = await load(
          home,
          org,
          csv(
            'Ext__c,Name,Site,BillingCity',
            rows.map(([key, ...cells]) => [prefix + key, 'N', ...cells].join()),
          ),
          { ...UPSERT, api },
        );
        const expected = {};
        for (const [key, ...cells] of rows) {
          const fields = (expected[key.toLowerCase()] ??= [null, null]);
          cells.forEach((value, field) => value && (fields[field] = value === '#N/A' ? null : value));
        }
        expect(files.succeeded).to.have.length(rows.length);
        expect(files.succeeded.filter((each) => each.sf__Created === 'true')).to.have.length(
          Object.keys(expected).length,
        );
        for (const { Ext__c: key, sf__Id: id } of files.succeeded) {
          const { Site, BillingCity } = org.record(id);
          expect([Site, BillingCity]).to.deep.equal(expected[key.slice(prefix.length).toLowerCase()]);
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  it('spends few batches on a key repeated a thousand times, and fails only its bad row', async () => {
    const org = await home.startOrg(noBad);
    const rows = times(1000, (row) => `K,Name ${row},${row === 700 ? 'bad' : row < 600 ? `site ${row}` : ''}`);
    const { files, batches } = await load(home, org, csv('Ext__c,Name,Site', rows), UPSERT);
    expect(files.failed.map(({ Name }) => Name)).to.deep.equal(['Name 700']);
    expect(byKey(org).K).to.include({ Name: 'Name 999', Site: 'site 599' });
    expect(batches).to.be.below(32);
  });

  it('lets the first of two inserts with one unique value win, unless it fails', async () => {
    const org = await home.startOrg(noBad);
    const filler = times(3000, (row) => `F${row},Filler,`);
    const rows = ['K1,first,', 'K2,first,bad', 'K2,second,', ...filler, 'k1,second,', 'K2,third,'];
    const { files } = await load(home, org, csv('Ext__c,Name,Site', rows), { object: 'Account' });
    expect([byKey(org).K1.Name, byKey(org).K2.Name]).to.deep.equal(['first', 'second']);
    expect(files.failed.map((row) => row.sf__Error.split(':')[0])).to.deep.equal([
      'FIELD_CUSTOM_VALIDATION_EXCEPTION',
      'DUPLICATE_VALUE',
      'DUPLICATE_VALUE',
    ]);
  });

  it('loads any hierarchy in one file, with circles, long chains and children above their parents', async () => {
    const org = await home.startOrg();
    addAccounts(org, 1);
    let run = 0;
    const parents = fc
      .integer({ min: 1, max: 40 })
      .chain((size) => fc.array(fc.option(fc.nat(size - 1)), { minLength: size, maxLength: size }));
    const property = fc.asyncProperty(parents, async (parentOf) => {
      const key = (row) => (row === null ? '' : `${run}-${row}`);
      run++;
      const { files, batches } = await load(
        home,
        org,
        csv(
          'Ext__c,Account__r.Ext__c,Parent__r.Ext__c',
          parentOf.map((parent, row) => `${key(row)},A0,${key(parent)}`),
        ),
      );
      const memos = byKey(org, 'Memo__c');
      expect(files.failed).to.deep.equal([]);
      expect(parentOf.map((_, row) => memos[key(row)].Parent__c)).to.deep.equal(
        parentOf.map((parent) => memos[key(parent)]?.Id ?? null),
      );
      expect(batches).to.be.below(25);
    });
    await fc.assert(property, {
      seed: 1,
      numRuns: 10,
      examples: [[times(1000, (row) => (row < 999 ? row + 1 : null))]],
    });
  });

  it('fails the descendants of a failed row with its cause, and loads no orphan', async () => {
    const org = await home.startOrg(noBad);
    addAccounts(org, 1);
    const rows = ['G,Grandchild,,C', 'C,Child,,P', 'P,Parent,bad,', 'O,Other,,A0'];
    const { files } = await load(home, org, csv('Ext__c,Name,Site,Parent.Ext__c', rows), { object: 'Account' });
    expect(Object.keys(byKey(org))).to.deep.equal(['A0', 'O']);
    expect(files.failed[0].sf__Error).to.match(
      /^PARENT_NOT_SAVED:.*line 3\) was not saved: FIELD_CUSTOM_VALIDATION_EXCEPTION:Bad site/,
    );
  });
});
