import { expect } from 'chai';
import { migrationNotes } from '../../src/migration/notes.js';

describe("a migration's notes", () => {
  it('name a replaced owner once, with the records of each object', () => {
    const notes = migrationNotes({
      mask: 'none',
      objects: [],
      specialCases: [],
      missingRecordTypes: [],
      emptiedReferences: [],
      fallbackOwner: 'me@example.com',
      replacedOwners: [
        { object: 'Account', owner: 'ann@example.com', reason: 'missing', records: 2 },
        { object: 'Account', owner: 'bob@example.com', reason: 'inactive', records: 1 },
        { object: 'Case', owner: 'ann@example.com', reason: 'missing', records: 1500 },
      ],
    });
    expect(notes).to.deep.equal([
      'The target has no owner ann@example.com, so me@example.com stands in. Records: Account 2, Case 1,500.',
      'The owner bob@example.com is inactive in the target, so me@example.com stands in. Records: Account 1.',
    ]);
  });
});
