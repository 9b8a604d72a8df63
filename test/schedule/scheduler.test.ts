import { expect } from 'chai';
import * as fc from 'fast-check';
import { forecast } from '../../src/analysis/forecast.js';
import { Scheduler } from '../../src/schedule/scheduler.js';
import { seededRandom } from '../../src/simulator/random.js';

const column = fc.record({
  keys: fc.oneof(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 1, max: 5000 })),
  /** Columns with one target point at one object. */
  target: fc.nat(2),
  filled: fc.constantFrom(0.05, 0.5, 1),
  isSkewed: fc.boolean(),
});

const step = fc.record({
  rows: fc.integer({ min: 0, max: 6000 }),
  columns: fc.array(column, { maxLength: 4 }),
  limits: fc.record({
    rows: fc.constantFrom(7, 200, 1000, 10_000),
    bytes: fc.constantFrom(2000, 10_000_000),
    parallel: fc.constantFrom(1, 3, Infinity),
    budget: fc.constantFrom(1, 40, 1500),
    budgetIsFirm: fc.boolean(),
    serial: fc.constantFrom(false, false, false, true),
  }),
});

function workOf({ rows, columns }, random) {
  const keyIn = ({ keys, target, filled, isSkewed }) =>
    random() < filled ? target * 10_000 + Math.ceil(isSkewed ? keys ** random() : keys * random() + 0.001) : 0;
  return {
    rows: Uint32Array.from({ length: rows }, (_, row) => row),
    keys: columns.map((each) => Int32Array.from({ length: rows }, () => keyIn(each))),
    bytesOf: (row) => 10 + (row % 90),
  };
}

/** An org that ends batches in any order, and now and then hands some rows back. Gives each step's batches. */
function drive(steps, random, handBackRate) {
  const scheduler = new Scheduler();
  const queues = steps.map(({ work, limits }) => scheduler.addStep(work, limits));
  const saved = steps.map(() => []);
  const holders = new Map();
  const keysOf = (sent) =>
    new Set(
      steps[queues.indexOf(sent.queue)].work.keys
        .flatMap((keys) => Array.from(sent.rows, (row) => keys[row]))
        .filter(Boolean),
    );

  for (let now = 0; queues.some(({ backlog }) => backlog.rowsLeft > 0) || scheduler.inFlight.size > 0; now += 1000) {
    for (let sent; (sent = scheduler.next(now));) {
      const { work, limits } = steps[queues.indexOf(sent.queue)];
      sent.acceptedAt = now;
      expect(sent.rows.length).to.be.within(1, limits.rows);
      expect(sent.rows.reduce((sum, row) => sum + work.bytesOf(row), 0)).to.be.at.most(limits.bytes);
      expect(sent.queue.inFlight).to.be.at.most(limits.serial ? 1 : limits.parallel);
      for (const key of keysOf(sent)) {
        if (holders.has(key)) expect.fail(`key ${key} is in two batches at once`);
        holders.set(key, sent);
      }
    }
    expect(scheduler.inFlight.size > 0 || scheduler.nextRetryAt(now) < Infinity, 'it is stuck').to.equal(true);

    const ending = [...scheduler.inFlight].filter(() => random() < 0.6);
    scheduler.observe(
      ending.map((sent) => [sent, { state: 'ended', rowsProcessed: sent.rows.length, processingMs: sent.rows.length }]),
      now,
    );
    for (const sent of ending) {
      const kept = random() < handBackRate ? Math.floor(random() * sent.rows.length) : sent.rows.length;
      saved[queues.indexOf(sent.queue)].push([...sent.rows.slice(0, kept)]);
      sent.queue.backlog.putBack(sent.rows.slice(kept), {
        notBefore: now + random() * 3000,
        pieceRows: random() < 0.3 ? 100 : undefined,
      });
      for (const key of keysOf(sent)) holders.delete(key);
      scheduler.release(sent);
    }
  }
  return saved;
}

describe('Scheduler', () => {
  it('puts every row in one batch, never has a key in two batches at once, keeps the limits, and finishes', async () => {
    const property = fc.property(
      fc.array(step, { minLength: 1, maxLength: 3 }),
      fc.integer(),
      fc.constantFrom(0, 0.2),
      (shapes, seed, handBackRate) => {
        const random = seededRandom(seed);
        const steps = shapes.map((shape) => ({ work: workOf(shape, random), limits: shape.limits }));
        drive(steps, random, handBackRate).forEach((batches, index) => {
          const rows = batches.flat();
          if (!shapes[index].limits.serial) rows.sort((one, other) => one - other);
          expect(rows.length).to.equal(shapes[index].rows);
          expect(rows.findIndex((row, place) => row !== place)).to.equal(-1);
        });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('does the same with dense keys, whose batches are fixed beforehand, beside a step that wants those keys', async () => {
    const dense = fc.record({
      rows: fc.integer({ min: 3000, max: 30_000 }),
      columns: fc.array(
        fc.record({
          keys: fc.constantFrom(40, 300, 2000),
          target: fc.nat(1),
          filled: fc.constantFrom(0.9, 1),
          isSkewed: fc.boolean(),
        }),
        { minLength: 2, maxLength: 3 },
      ),
    });
    const limits = {
      rows: 10_000,
      bytes: 20_000,
      parallel: Infinity,
      budget: 1500,
      budgetIsFirm: false,
      serial: false,
    };
    const property = fc.property(dense, fc.integer(), fc.constantFrom(0, 0.2), (shape, seed, handBackRate) => {
      const random = seededRandom(seed);
      const steps = [shape, { ...shape, rows: 300 }].map((each) => ({ work: workOf(each, random), limits }));
      drive(steps, random, handBackRate).forEach((batches, index) =>
        expect(Uint32Array.from(batches.flat()).sort().join()).to.equal(steps[index].work.rows.join()),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  describe('on the virtual clock', () => {
    /** As a multiple of the time with every worker busy. Each column is its object, and that object's records. */
    function timeOf(rows, columns, workers = 25) {
      const shape = { rows, columns: columns.map(([target, keys]) => ({ target, keys, filled: 1 })) };
      const limits = {
        rows: 10_000,
        bytes: 10_000_000,
        parallel: Infinity,
        budget: 1500,
        budgetIsFirm: false,
        serial: false,
      };
      const steps = [{ work: workOf(shape, seededRandom(3)), limits, msPerRow: 12.6, after: [] }];
      const { durationMs, batches } = forecast(steps, { workers, pickUpMs: 2000, crowding: 0 });
      expect(batches.length).to.be.at.most(limits.budget);
      return durationMs / ((rows * 12.6) / workers);
    }
    const threeColumns = [
      [0, 1000],
      [1, 400],
      [2, 200],
    ];
    const lightColumn = [
      [0, 10_000],
      [1, 3000],
      [2, 1000],
    ];

    it('keeps a small junction in step', () =>
      expect(
        timeOf(50_000, [
          [0, 500],
          [1, 200],
        ]),
      ).to.be.below(3));
    it('keeps every worker busy with a large junction', () =>
      expect(
        timeOf(500_000, [
          [0, 5000],
          [1, 2000],
        ]),
      ).to.be.below(1.1));
    it('pairs the keys of one object in few rounds', () =>
      expect(
        timeOf(200_000, [
          [0, 2000],
          [0, 2000],
        ]),
      ).to.be.below(1.9));
    it('deals three columns afresh', () => expect(timeOf(100_000, threeColumns)).to.be.below(4.8));
    it('deals the keys of a junction afresh when each has few rows', () =>
      expect(
        timeOf(50_000, [
          [0, 2500],
          [1, 1000],
        ]),
      ).to.be.below(2.1));
    it('deals three columns afresh when one has light keys', () =>
      expect(timeOf(100_000, lightColumn)).to.be.below(2.3));
    it('widens its rounds in a wider org', () =>
      expect(
        timeOf(
          100_000,
          [
            [0, 9000],
            [1, 9000],
          ],
          60,
        ),
      ).to.be.below(3.3));
    it('keeps a narrow org busy with three columns', () => expect(timeOf(100_000, threeColumns, 4)).to.be.below(1.25));
  });

  it('stays within a firm budget that the rows fit in', async () => {
    const property = fc.property(
      step,
      fc.integer({ min: 0, max: 30 }),
      fc.integer(),
      ({ rows, columns }, spare, seed) => {
        const random = seededRandom(seed);
        const budget = Math.ceil(rows / 200) + spare;
        const limits = { rows: 200, bytes: 10_000_000, parallel: Infinity, budget, budgetIsFirm: true, serial: false };
        expect(drive([{ work: workOf({ rows, columns }, random), limits }], random, 0)[0].length).to.be.at.most(budget);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
