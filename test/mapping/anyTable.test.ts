import { expect } from 'chai';
import * as fc from 'fast-check';
import { prepare } from './tables.js';
import { FIELDS, writtenTable } from './writtenTables.js';

describe('any table, in any form', () => {
  it('gives the same values', async () => {
    const property = fc.property(writtenTable, async ({ content, options, values }) => {
      const { fields, rows } = await prepare(content, options);
      expect(fields).to.deep.equal(FIELDS);
      expect(rows).to.deep.equal(values);
    });
    await fc.assert(property, { seed: 5, numRuns: 300 });
  });

  it('is spared converting only the columns in which every cell is as the org takes it', async () => {
    const file =
      'Name,Amount__c,Price__c,Day__c,Done__c,Count__c\nA,0,1.50,2024-02-03,true,\nB,1.25,2,2024-02-29,yes,7\n';
    expect((await prepare(file)).plainColumns).to.deep.equal(['Name', 'Amount__c', 'Count__c']);
    expect((await prepare('Amount__c\n1.25\n', { decimalSeparator: ',' })).plainColumns).to.deep.equal([]);
  });

  it('gives them with no options too, or stops and names the one that it needs', async () => {
    const property = fc.property(writtenTable, async ({ content, options, values }) => {
      const outcome = await prepare(content).catch((error) => error);
      if (!(outcome instanceof Error)) return void expect(outcome.rows).to.deep.equal(values);
      const needed = [
        options.dateFormat && `--date-format ${options.dateFormat}`,
        options.timeZone && '--time-zone',
      ].filter(Boolean);
      for (const action of outcome.actions)
        expect(
          needed.some((flag) => action.includes(flag)),
          action,
        ).to.equal(true);
    });
    await fc.assert(property, { seed: 6, numRuns: 300 });
  });
});
