import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename } from 'node:path';
import { expect } from 'chai';
import sinon from 'sinon';
import { load, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, times } from '../support/loads.js';

describe('uploading files', () => {
  const home = useHome();
  const options = { patienceSeconds: 1 };

  /** Files of one title and content, which only their Ids tell apart. */
  function loadTwins(org, object, count) {
    home.write('same.txt', 'the same');
    const [header, row] =
      object === 'Attachment'
        ? ['Name,Body,Account:Parent.Ext__c', 'Same,same.txt,A0']
        : ['Title,VersionData,PathOnClient', 'Same,same.txt,same.txt'];
    addAccounts(org, 1);
    const rows = times(count, (index) => `${row},${index}`);
    return load(home, org, csv(`${header},Description`, rows), { object, batchSize: 1 }, options);
  }

  it('uploads a file too large for a zip, and zips the others', async () => {
    const org = await home.startOrg();
    const contents = { 'small.bin': randomBytes(10), 'large.bin': randomBytes(10_500_000), 'tiny.bin': randomBytes(1) };
    for (const [name, content] of Object.entries(contents)) home.write(name, content);
    const rows = Object.keys(contents).map((name) => `${name},${name}`);
    const { files } = await load(home, org, csv('PathOnClient,VersionData', rows), { object: 'ContentVersion' });
    expect(files.succeeded.map((row) => org.file(row.sf__Id).equals(contents[row.PathOnClient]))).to.deep.equal([
      true,
      true,
      true,
    ]);
    expect(org.jobs()).to.have.length(1);
  });

  for (const object of ['ContentVersion', 'Attachment']) {
    for (const kind of ['dropAfter', 'serverErrorAfter', 'landLate']) {
      it(`gives each row its own ${object} after ${kind}`, async () => {
        const org = await home.startOrg({ faults: [{ kind, on: 'upload', nth: 2, times: 2, seconds: 0.1 }] });
        const { files } = await loadTwins(org, object, 4);
        expect(files.succeeded.map((row) => [row.sf__Id, row.Description])).to.have.deep.members(
          org.records(object).map(({ Id, Description }) => [Id, Description]),
        );
        expect(files.succeeded).to.have.length(4);
      });
    }
  }

  it('sends a lost file again only once its request can no longer land', async () => {
    const org = await home.startOrg({ faults: [{ kind: 'serverError', on: 'upload', nth: 1 }] });
    const report = await loadTwins(org, 'ContentVersion', 2);
    expect([report.rows.succeeded, report.rows.unknown]).to.deep.equal([1, 1]);
    expect((await resume(home, org, report, options)).rows.unknown).to.equal(1);
    org.passTime(700);
    expect((await resume(home, org, report, options)).rows.succeeded).to.equal(2);
    expect(org.records('ContentVersion')).to.have.length(2);
  });

  it('leaves the row unknown when the file that it finds has another title', async () => {
    const org = await home.startOrg({
      faults: [{ kind: 'dropAfter', on: 'upload', nth: 1 }],
      triggers: [{ object: 'ContentVersion', sets: { Title: 'Renamed' } }],
    });
    expect((await loadTwins(org, 'ContentVersion', 1)).rows.unknown).to.equal(1);
    expect(org.records('ContentVersion')).to.have.length(1);
  });

  it('fails only the file that changes, and not its twin that waits behind it', async () => {
    const org = await home.startOrg();
    const names = ['a.txt', 'b.txt', 'c.txt'];
    for (const name of names) home.write(name, 'the same');
    // Each is read once for its checksum, and again as it is sent. The first to be sent has changed by then.
    const read = new Set();
    const open = sinon.stub(fs, 'createReadStream').callsFake((path, ...rest) => {
      if (names.includes(basename(path)) && read.has(path) && !read.has('changed') && read.add('changed'))
        fs.writeFileSync(path, 'not same');
      read.add(path);
      return open.wrappedMethod(path, ...rest);
    });
    syncBuiltinESMExports();
    const content = csv(
      'PathOnClient,VersionData',
      names.map((name) => `${name},${name}`),
    );
    const { rows } = await load(home, org, content, { object: 'ContentVersion', batchSize: 1 }).finally(() => {
      open.restore();
      syncBuiltinESMExports();
    });
    expect(rows).to.include({ succeeded: 2, failed: 1 });
  });

  it("fails a refused row with the org's reason", async () => {
    const org = await home.startOrg({ allowances: { attachmentBytes: 3 } });
    expect((await loadTwins(org, 'Attachment', 1)).files.failed[0].sf__Error).to.match(/^MAXIMUM_SIZE_OF_ATTACHMENT/);
  });
});
