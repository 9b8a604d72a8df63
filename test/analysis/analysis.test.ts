import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import * as fc from 'fast-check';
import { inFileOrder } from '../../src/analysis/fileOrder.js';
import { skewInFile } from '../../src/analysis/fileShape.js';
import { judgeDelete } from '../../src/analysis/findings/deletes.js';
import { decide } from '../../src/analysis/findings/sharing.js';
import { forecast } from '../../src/analysis/forecast.js';
import { pastTimeline } from '../../src/analysis/pastTimeline.js';
import { orgShapeOf, stepSpeedOf, TYPICAL } from '../../src/analysis/speed.js';
import { timelineChart } from '../../src/output/report/charts.js';
import { markup } from '../../src/output/report/markup.js';
import { wrap } from '../../src/output/wrap.js';
import { times } from '../support/csv.js';

const SEED = { seed: 6 };
const LIMITS = { rows: 10_000, bytes: 1e7, parallel: Infinity, budget: 1500, budgetIsFirm: false, serial: false };

const workOf = (count, parentOf) => {
  const rows = new Uint32Array(count).map((_, row) => row);
  return { rows, keys: [Int32Array.from(rows, (row) => parentOf(row) + 1)], bytesOf: () => 100 };
};

describe('the time of a load', () => {
  it('is that of the published load in file order: 653 s when grouped, and as slow as its serial 12,696 s when not', () => {
    const grouped = inFileOrder(
      workOf(1e6, (row) => Math.floor(row / 200)),
      TYPICAL.msPerRow,
      TYPICAL,
    );
    const shuffled = inFileOrder(
      workOf(1e6, (row) => row % 200),
      TYPICAL.msPerRow,
      TYPICAL,
    );
    expect(grouped.ms / 653_000).to.be.closeTo(1, 0.03);
    expect(shuffled.ms / 12_696_000).to.be.closeTo(1, 0.03);
    expect([grouped.waitingShare, Math.round(shuffled.waitingShare)]).to.deep.equal([0, 1]);
  });

  it('has every row once, and a step only after those that it waits for, even through an empty one', () => {
    const step = (count, after) => ({
      work: workOf(count, (row) => count * 10 + row),
      limits: LIMITS,
      msPerRow: 10,
      after,
    });
    const { batches } = forecast([step(5000, []), step(0, [0]), step(3000, [1]), step(400, [])], TYPICAL);
    const of = (place) => batches.filter((batch) => batch.step === place);
    const firstStart = (place) => Math.min(...of(place).map(({ startMs }) => startMs));
    const parentsEnd = Math.max(...of(0).map(({ endMs }) => endMs));
    expect([0, 1, 2, 3].map((place) => of(place).reduce((sum, { rows }) => sum + rows, 0))).to.deep.equal([
      5000, 0, 3000, 400,
    ]);
    expect(firstStart(2)).to.be.above(parentsEnd);
    expect(firstStart(3)).to.be.below(parentsEnd);
  });

  it('has calls wait for no pick-up and no poll, beside batches that do', () => {
    const work = (first) => workOf(1000, (row) => first + row);
    const limits = { ...LIMITS, rows: 200, parallel: 4 };
    const calls = { work: work(0), limits, msPerRow: 10, after: [], isByCalls: true };
    const org = { workers: 25, pickUpMs: 60_000, crowding: 0 };
    // One call alone and then four together, of 2.1 s each.
    expect(forecast([calls], org)).to.include({ durationMs: 4200, polls: 0 });
    const { batches } = forecast([calls, { work: work(1000), limits: LIMITS, msPerRow: 10, after: [] }], org);
    const endOf = (step) => Math.max(...batches.filter((batch) => batch.step === step).map(({ endMs }) => endMs));
    expect([endOf(0), endOf(1)]).to.deep.equal([4200, 62_000]);
  });

  it('rests on the likest run, with the crowding of that run taken out', () => {
    const history = [
      { runId: 'c', object: 'Case', operation: 'insert', msPerRow: 50, parallelism: 1, pickUpMs: 700 },
      { runId: 'b', object: 'Lead', operation: 'update', msPerRow: 30, parallelism: 1, pickUpMs: 900, workers: 12 },
      { runId: 'a', object: 'Lead', operation: 'insert', msPerRow: 11.1, parallelism: 11, pickUpMs: 800 },
    ];
    expect(stepSpeedOf(history, 'lead', 'insert')).to.include({ basis: 'sameLoad', runId: 'a' });
    expect(stepSpeedOf(history, 'Lead', 'insert').msPerRow).to.be.closeTo(10, 1e-9);
    expect(stepSpeedOf(history, 'Lead', 'delete')).to.include({ basis: 'sameObject', runId: 'b' });
    expect(stepSpeedOf(history, 'Task', 'insert')).to.include({ basis: 'sameOrg', runId: 'c' });
    expect(orgShapeOf(history)).to.include({ workers: 12, pickUpMs: 700 });
  });

  it("does not take a past run's queued or unseen batches for running ones", () => {
    const seenEnds = [11, 20, 30, 30, 40, 40];
    const batches = seenEnds.map((end) => ({ step: 0, rows: 1, sentAt: 1000, endedAt: 1000 + end, processingMs: 10 }));
    expect(pastTimeline(batches).map(({ startMs }) => startMs)).to.deep.equal([1, 1, 11, 11, 21, 21]);
  });
});

describe('the verdict on deferring sharing', () => {
  const large = { object: 'Account', model: 'Private', sharingRules: 2, rows: 10_001, ownerChanges: 0 };
  const verdicts = [
    ['defer', {}],
    ['defer', { model: 'Read' }],
    ['defer', { sharingRules: 0, ownerChanges: 10_001 }],
    ['defer', { model: null, rows: 101, changesGroups: true }],
    ['notNeeded', { rows: 10_000 }],
    ['notNeeded', { sharingRules: 0 }],
    ['notNeeded', { model: 'ReadWrite' }],
    ['notNeeded', { model: 'ControlledByParent', sharingRules: null }],
    ['unknown', { model: null }],
    ['unknown', { sharingRules: null }],
  ];
  for (const [verdict, change] of verdicts) {
    it(`is ${verdict} for a large private load with ${JSON.stringify(change)}`, () => {
      expect(
        decide([
          { ...large, model: 'ReadWrite', rows: 1e6 },
          { ...large, ...change },
        ]).verdict,
      ).to.equal(verdict);
    });
  }
});

describe('findings', () => {
  it('advise a hard delete, with its permission, above 500,000 rows', () => {
    expect(judgeDelete({ name: 'Case', rows: 500_000, isHard: false }, [])).to.deep.equal([]);
    const [advice] = judgeDelete({ name: 'Case', rows: 500_001, isHard: false }, []);
    expect([advice.code, advice.action.includes('Bulk API Hard Delete')]).to.deep.equal(['HARD_DELETE_ADVISED', true]);
  });

  it('show skew in a file alone for columns that are named like lookups or hold Ids, and no others', async () => {
    const header = ['Id', 'Status', 'Paid', 'RecordTypeId', 'Firm', 'Project__r.Key__c', 'Owner ID'];
    const firm = (row) => (row === 1 ? '' : `001000000000abc${row % 2 ? 'AAA' : ''}`);
    const read = async (onRow) =>
      times(10_002, (row) =>
        onRow(['a00000000000abc', 'New', 'yes', '012000000000abc', firm(row), row % 2 ? 'p' : 'P', 'u1']),
      );
    const { findings } = await skewInFile({ name: 'Memo' }, { header, read });
    expect(findings.map(({ code, evidence }) => [evidence.field, code, evidence.mostChildren])).to.have.deep.members([
      ['Firm', 'ACCOUNT_SKEW', 10_001],
      ['Project__r.Key__c', 'LOOKUP_SKEW', 10_002],
      ['Owner ID', 'OWNERSHIP_SKEW', 10_002],
    ]);
  });

  it('are all in the manual', () => {
    const codesIn = (path, pattern) =>
      [...readFileSync(new URL(path, import.meta.url), 'utf8').matchAll(pattern)].map(([, code]) => code);
    expect(codesIn('../../docs/findings.md', /`([A-Z_]{6,})`/g)).to.have.members(
      codesIn('../../messages/findings.md', /^# ([A-Z_]+)$/gm),
    );
  });
});

describe('views', () => {
  it('let no text become markup', () => {
    fc.assert(
      fc.property(fc.string(), (text) => {
        const escaped = markup`${[text]}`.source;
        expect(escaped).not.to.match(/[<>"']/);
        expect(escaped.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))).to.equal(text);
      }),
      SEED,
    );
  });

  it('wrap at 80 columns and lose no word', () => {
    fc.assert(
      fc.property(fc.array(fc.stringMatching(/^[a-g]{1,20}$/), { minLength: 1, size: 'medium' }), (words) => {
        const text = wrap(words.join(' '), '  - ');
        expect(Math.max(...text.split('\n').map(({ length }) => length))).to.be.at.most(80);
        expect(text.slice(4).split(/\s+/)).to.deep.equal(words);
      }),
      SEED,
    );
  });

  it('draw a whole day of batches in a small chart', () => {
    const batches = times(15_000, (n) => ({ step: 0, rows: 1, startMs: n * 40, endMs: n * 40 + 1000 }));
    expect(timelineChart('Batches', batches, ['Account']).source.length).to.be.below(60_000);
  });
});

describe('skew in a file alone', () => {
  it('takes a column for a lookup by its field or its parent step, not by its table of values', async () => {
    const columns = {
      Kind: { field: 'Type', values: { a: 'A' } },
      Firm: { from: 'Account' },
      Boss: { field: 'OwnerId' },
    };
    const read = async (onRow) => [2, 3].forEach((line) => onRow(['a', 'b', 'c'], line));
    const { findings } = await skewInFile({ name: 'Case', columns }, { header: Object.keys(columns), read });
    expect(findings.map(({ evidence }) => evidence.field)).to.deep.equal(['Firm', 'Boss']);
  });
});
