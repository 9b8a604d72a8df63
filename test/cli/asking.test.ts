import { SfCommand } from '@salesforce/sf-plugins-core';
import { expect } from 'chai';
import { BulkloadCommand } from '../../src/cli/bulkloadCommand.js';

describe('a question at a terminal', () => {
  const { confirm } = SfCommand.prototype;
  afterEach(() => (SfCommand.prototype.confirm = confirm));

  it('takes Ctrl-C for a no', async () => {
    SfCommand.prototype.confirm = () => Promise.reject(Object.assign(new Error('closed'), { name: 'ExitPromptError' }));
    expect(await BulkloadCommand.prototype.confirm({ message: 'Delete' })).to.equal(false);
  });
});
