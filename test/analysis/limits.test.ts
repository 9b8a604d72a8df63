import { expect } from 'chai';
import { limitFindings } from '../../src/analysis/findings/limits.js';

describe('the finding on storage', () => {
  it('is an error only where records of a known size do not fit', () => {
    const severityAt = (sure) => limitFindings([{ name: 'storageMb', needed: 20, remaining: 10 }], sure)[0].severity;
    expect([severityAt(20), severityAt(5)]).to.deep.equal(['error', 'warning']);
  });
});
