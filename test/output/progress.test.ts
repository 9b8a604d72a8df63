import { expect } from 'chai';
import { ProgressView } from '../../src/output/progress.js';

const reportOf = (rows) => ({
  runId: 'R',
  steps: [],
  rows: { total: 55_000, succeeded: 0, failed: 0, unknown: 0, skipped: 0, ...rows },
});

async function firstLine(before, now) {
  const lines = [];
  const progress = await ProgressView.create({ jsonEnabled: () => true, log: (line) => lines.push(line) });
  progress.start(reportOf(before));
  progress.update(reportOf(now));
  return lines[0];
}

describe('progress in a log', () => {
  it('opens with the rows that the command has to send, however many are saved by then', async () => {
    expect(await firstLine({}, { succeeded: 999 })).to.include('sending 55,000 rows');
    expect(await firstLine({ succeeded: 4000, failed: 1000 }, { succeeded: 9000 })).to.include('sending 50,000 rows');
  });
});
