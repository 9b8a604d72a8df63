import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect } from 'chai';
import { runsText } from '../../src/output/lists.js';
import { withNearPaths } from '../../src/output/nearPaths.js';
import { shellWord } from '../../src/output/shellWord.js';
import { summaryText } from '../../src/output/summary.js';
import { fitted } from '../../src/output/wrap.js';

function summaryOf(steps, counts = {}) {
  const rows = { total: 1, succeeded: 1, failed: 0, unprocessed: 0, unknown: 0, skipped: 0, ...counts };
  const report = {
    runId: 'R',
    state: 'succeeded',
    org: { username: 'user@example.invalid' },
    rows,
    steps: steps.map((step) => ({ name: 'Memo__c', operation: 'insert', rows, rowsInFlight: 0, causes: [], ...step })),
    batches: 0,
    effects: { created: 1, updated: 0, deleted: 0, unchanged: 0 },
    notes: [],
  };
  return stripVTControlCharacters(summaryText(report));
}

describe("a run's summary", () => {
  it('says what was done to the rows', () => {
    expect(summaryOf([{}])).to.include('1 of 1 row saved.');
    expect(summaryOf([{ operation: 'hardDelete' }]))
      .to.include('1 of 1 row deleted.')
      .and.not.match(/saved/i);
    expect(summaryOf([{}, { operation: 'delete' }])).to.include('1 of 1 row done.');
  });

  it('does not rule out that a resume sends unknown rows', () => {
    expect(summaryOf([{}], { succeeded: 0, unknown: 1 })).to.include('never sent again on a guess');
  });

  it('shows the one bad parent, and only counts the children that followed it', () => {
    const text = summaryOf([
      { causes: [{ code: 'PARENT_NOT_SAVED', example: 'a child', rows: 5000 }] },
      { causes: [{ code: 'REQUIRED_FIELD_MISSING', example: 'no name', rows: 1 }] },
    ]);
    expect(text).to.include('no name').and.include('because a parent did: 5,000').and.not.include('a child');
  });
});

describe('fitting text to a terminal', () => {
  it('breaks between words, and hangs an item below its count', () => {
    expect(fitted('  12  one two three four\nshort', 16)).to.equal('  12  one two\n      three four\nshort');
  });

  it('leaves whole a command to paste, and a line in a log', () => {
    const command = 'Next: sf bulkload resume --run-id R';
    expect(fitted(command, 16)).to.equal(command);
    expect(fitted('one two three four five', undefined)).to.equal('one two three four five');
  });

  it("keeps a table's rows whole, and gives the list of runs the width that is left", () => {
    const steps = ['Opportunity-delete', 'Contact-delete', 'Account-delete'].map((name) => ({ name }));
    const rows = { total: 1699, succeeded: 1699 };
    const run = { runId: '20270104-005357-06d9', org: { username: 'practice' }, state: 'succeeded', rows, steps };
    const text = stripVTControlCharacters(runsText([run]));
    expect(text.split('\n').map(({ length }) => length)).to.deep.equal([80, 80]);
    expect(fitted(text, 40)).to.equal(text);
  });

  it('names files from the working folder, and leaves a quoted value as it is', () => {
    const [folder, file, other] = ['/work (1)', '/work (1)/a.csv', '/work (1)2/a.csv'].map((path) => resolve(path));
    expect(withNearPaths(`${file} has "${file}", as ${other}`, folder)).to.equal(`a.csv has "${file}", as ${other}`);
  });
});

describe('a word of a suggested command', () => {
  for (const [text, onLinux, onWindows] of [
    ['me@example.com', 'me@example.com', 'me@example.com'],
    ["Q1's out", String.raw`'Q1'\''s out'`, `"Q1's out"`],
    ['.\\out\\', String.raw`'.\out\'`, './out/'],
    ['C:\\My data\\', String.raw`'C:\My data\'`, '"C:/My data/"'],
    ['a$b&c', "'a$b&c'", '"a`$b&c"'],
    ['@out', '@out', '"@out"'],
  ]) {
    it(`is ${onLinux}, or on Windows ${onWindows}`, () => {
      expect([shellWord(text, 'linux'), shellWord(text, 'win32')]).to.deep.equal([onLinux, onWindows]);
    });
  }
});
