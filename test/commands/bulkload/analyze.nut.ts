import { existsSync, readdirSync } from 'node:fs';
import { expect } from 'chai';
import { csv, times } from '../../support/csv.js';
import { useHome } from '../../support/harness.js';

const found = (result, code) => result.findings.find((finding) => finding.code === code);
const codesOf = (result) => result.findings.map(({ code }) => code);

describe('analyze', () => {
  const home = useHome();
  const analyze = (flags, options) => home.bulkload(`analyze -o org --json ${flags}`, options);

  describe('a skewed file with bad rows, in an org with automation', () => {
    const HOSTILE = '<img src=x onerror=alert(1)>\u001b[2J';
    let org, result, code;

    before(async () => {
      org = await home.startOrg({
        quirks: { automationByDurableId: true },
        objects: { Account: { fields: [{ name: 'Memos__c', type: 'double', rollUp: 'Memo__c.Account__c' }] } },
        triggers: [
          { object: 'Memo__c', name: 'OnSave' },
          { object: 'Memo__c', name: 'OnDelete', events: ['delete'] },
          { object: 'Memo__c', name: 'Off', active: false },
          { object: 'Account', name: 'OnParentUpdate', events: ['update'] },
          { object: 'Account', name: 'OnParentInsert', events: ['insert'] },
        ],
        flows: [
          { object: 'Memo__c', name: 'New_Memo', recordTriggerType: 'Create' },
          { object: 'Memo__c', name: 'Changed_Memo', recordTriggerType: 'Update' },
        ],
        validationRules: [{ object: 'Memo__c', name: 'Check', field: 'Name', pattern: '^$', message: 'No' }],
        workflowRules: [{ object: 'Memo__c', name: 'Notify' }],
        duplicateRules: [{ object: 'Memo__c', name: 'Twins' }],
        allowances: { storageMb: 50 },
      });
      const names = { 1: HOSTILE, 600: 'Nearly full' };
      const ids = org.insert(
        'Account',
        times(600, (n) => ({ Name: names[n] ?? `Account ${n}`, Ext__c: `A${n}` })),
      );
      org.insert(
        'Memo__c',
        times(10_100, (n) => ({ Name: 'Old', Account__c: n <= 100 ? ids[0] : ids[599] })),
      );
      const [gone] = org.insert('Case', [{ Subject: 'Gone' }]);
      org.delete('Case', [gone]);
      const parentOf = (n) => (n <= 9950 ? 1 : n <= 11_950 ? 2 + (n % 500) : 600);
      const good = csv('Name,Ext__c,Account__r.Ext__c,Amount__c,Case__c', 11_951, (n) => `M,M${n},A${parentOf(n)},1,`);
      home.write('memos.csv', `${good}M,B1,A2,lots,\nM,B2,A2,few,\nM,B3,Nobody,1,\nM,M7,A2,1,\nM,B4,A2,1,${gone}\n`);
      org.resetStatistics();
      home.write('scratch/mine', '');
      const env = { TMPDIR: home.path('scratch'), TEMP: home.path('scratch') };
      ({ result, code } = await analyze('-f memos.csv -s Memo__c --fail-on error --report out/page.html', { env }));
    });

    it('changes nothing, spends few calls, leaves no copy of the rows, and fails the gate', () => {
      expect(org.statistics()).to.include({ rowsSaved: 0, batches: 0 });
      expect(org.statistics().apiCalls).to.be.below(45);
      expect(readdirSync(home.path('scratch'))).to.deep.equal(['mine']);
      expect(code).to.equal(1);
    });

    it('gives the weightiest findings first', () => {
      expect(result.findings.map(({ severity }) => severity).join(' ')).to.match(/^(error )+(warning )+(info ?)+$/);
      expect(result.findings.find(({ severity }) => severity === 'warning').code).to.equal('LOCK_FLOOR');
    });

    it("adds the org's children to the file's, also for a parent with one row in the file", () => {
      const { evidence, heaviest } = found(result, 'ACCOUNT_SKEW');
      expect(evidence).to.include({ field: 'Account__c', skewed: 2, mostChildren: 10_050 });
      expect(heaviest[0]).to.include({ name: HOSTILE, inOrg: 100, added: 9950 });
      expect(heaviest[1]).to.include({ name: 'Nearly full', inOrg: 10_000, added: 1 });
    });

    it('says which lookups lock, and what that does to the time', () => {
      expect(found(result, 'LOCKING_LOOKUPS').evidence).to.include({ Account__c: 'masterDetail' });
      const { scheduled, fileOrder, serial, floor } = result.steps[0].timing;
      expect([floor, serial]).to.deep.equal([127.4, 152.6]);
      expect(scheduled).to.be.within(floor, serial);
      expect(fileOrder).to.be.within(floor, serial);
    });

    it('names the automation that an insert fires, on the object and through the roll-up', () => {
      expect(found(result, 'AUTOMATION').details).to.deep.equal([
        'Triggers: OnSave',
        'Flows: New_Memo',
        'Validation rules: Check',
        'Workflow rules (active or not): Notify',
        'Duplicate rules: Twins',
      ]);
      expect(found(result, 'PARENT_AUTOMATION').details).to.deep.equal([
        'Roll-up summaries: Memos__c',
        'Triggers: OnParentUpdate',
      ]);
    });

    it('finds bad cells, missing parents and repeated values, with their lines', () => {
      expect(found(result, 'BAD_CELLS').details).to.have.length(1);
      expect(found(result, 'BAD_CELLS').details[0]).to.match(/^2 rows.*Amount__c.*\(lines 11953, 11954\)$/);
      const missing = result.findings
        .filter((each) => each.code === 'MISSING_PARENTS')
        .map(({ details }) => details[0]);
      expect(missing[0]).to.match(/^line 11955.*"Nobody"/);
      expect(missing[1]).to.match(/^Case__c.*\(lines 11957\)$/);
      expect(found(result, 'DUPLICATE_VALUES').details).to.deep.equal(['Lines 8, 11956']);
    });

    it('sets what it needs against what is left', () => {
      expect(found(result, 'STORAGE_LIMIT')).to.deep.include({
        severity: 'warning',
        evidence: { needed: 23.3, remaining: 30 },
      });
    });

    it('writes a page that needs nothing else, in which data stays text', () => {
      const page = home.read('out/page.html');
      expect(page).to.include('&#60;img src=x onerror=alert(1)&#62;').and.include('Predicted timeline');
      expect(page).not.to.match(/<(img|script|link|iframe)|https?:|url\(/);
    });

    it('fits 80 columns, and lets no data control the terminal', async () => {
      const { stdout, code: exit } = await home.bulkload('analyze -o org -f memos.csv -s Memo__c');
      expect(exit).to.equal(0);
      expect(stdout.split('\n').filter((line) => line.length > 80)).to.deep.equal([]);
      expect(stdout)
        .to.match(/Nearly full +█+ 10,000 in org \+ 1 new/)
        .and.not.include('\u001b');
    });

    it("reports the file's shape and skew without an org", async () => {
      org.resetStatistics();
      const { result: offline } = await home.bulkload('analyze -f memos.csv --json');
      expect(offline.steps[0]).to.include({ rows: 11_956, delimiter: 'COMMA' });
      expect(found(offline, 'NO_SKEW').heaviest[0]).to.include({ name: 'A1', rows: 9950 });
      expect(org.statistics().apiCalls).to.equal(0);
    });

    it('refuses a sheet of a CSV file without an org too', async () => {
      const { json } = await home.bulkload('analyze -f memos.csv --sheet Memos --json');
      expect(json.name).to.equal('NoSheetsError');
    });

    it('names the next command, with the flags that describe the load', async () => {
      home.write('one.csv', 'Name,Account__r.Ext__c,Notes\nM,Nobody,x\n');
      const next = async (flags) =>
        (await home.bulkload(`analyze -f one.csv${flags}`)).stdout.trim().split('\n').at(-1);
      expect(await next('')).to.equal('Next: sf bulkload plan --target-org ORG --file one.csv');
      expect(await next(' -s Memo__c')).to.equal(
        'Next: sf bulkload analyze --target-org ORG --file one.csv --sobject Memo__c',
      );
      expect(await next(' -o org -s Memo__c --skip-column Notes --serial --report one.html')).to.equal(
        'Next: sf bulkload run --target-org org --file one.csv --sobject Memo__c --skip-column Notes --serial',
      );
    });
  });

  describe('owner changes under private sharing', () => {
    const FLAGS = '-f owners.csv -s Account --operation update --sharing-dir';
    let org;

    before(async () => {
      org = await home.startOrg({ sharingModels: { Account: 'Private' }, sharingRules: { Account: 3 } });
      const [, user, , inactive] = org.records('User');
      org.update('User', [{ Id: user.Id, UserRoleId: org.records('UserRole')[1].Id }]);
      const ids = org.insert(
        'Account',
        times(10_010, (n) => ({ Name: 'A', OwnerId: n <= 5 ? user.Id : org.userId })),
      );
      home.write(
        'owners.csv',
        csv('Id,OwnerId', 10_010, (n) => `${ids[n - 1]},${n > 10_008 ? inactive.Id : user.Id}`),
      );
    });

    it('advises deferral, and writes the settings in their order', async () => {
      const { result } = await analyze(`${FLAGS} sharing`);
      expect(result.sharing).to.include({ verdict: 'defer', roleDepth: 2, queues: 1, publicGroups: 1 });
      expect(result.sharing.steps[0]).to.include({ model: 'Private', sharingRules: 3, ownerChanges: 10_005 });
      expect(found(result, 'OWNERSHIP_SKEW').heaviest[0]).to.include({ name: 'user1', inOrg: 5, added: 10_003 });
      expect(found(result, 'OWNERSHIP_SKEW').details[0]).to.include('the role Sales, with 1 above it');
      expect(found(result, 'INACTIVE_OWNERS').evidence).to.deep.equal({ owners: 1, rows: 2 });

      const { suspend, resume } = result.sharingFiles;
      const settings = [...suspend, ...resume].map((command) => {
        const [, folder] = /^sf project deploy start --metadata-dir (\S+) --target-org admin@/.exec(command);
        expect(home.read(`${folder}/package.xml`)).to.match(/<members>Sharing<.*<name>Settings</s);
        return home
          .read(`${folder}/settings/Sharing.settings`)
          .match(/<defer\w+>\w+/g)
          .join();
      });
      expect(settings).to.deep.equal([
        '<deferSharingRules>true',
        '<deferGroupMembership>true',
        '<deferGroupMembership>false',
        '<deferSharingRules>false',
      ]);
    });

    it('does not resume what the org had suspended before', async () => {
      org.configure({ deferSharingRules: true });
      await analyze(`${FLAGS} groups`);
      expect(readdirSync(home.path('groups'))).to.deep.equal([
        '1-suspend-groups',
        '2-resume-groups',
        'sharing-steps.txt',
      ]);
    });

    it('reports what the user may not read as unknown, and goes on', async () => {
      org.configure({ permissions: { setup: false, limits: false } });
      const { code, result } = await analyze(`${FLAGS} none`);
      expect(code).to.equal(0);
      expect(codesOf(result)).to.include.members([
        'AUTOMATION_UNKNOWN',
        'SHARING_UNKNOWN',
        'LIMITS_UNKNOWN',
        'OWNERSHIP_SKEW',
      ]);
      expect(codesOf(result)).not.to.include('NO_AUTOMATION');
      expect(found(result, 'AUTOMATION_UNKNOWN').evidence).to.include({ triggers: null, flows: null });
      expect(result.sharing.steps[0]).to.include({ model: null, sharingRules: null });
      expect(result.allowances.map(({ remaining }) => remaining)).to.deep.equal([null, null, null]);
      expect(existsSync(home.path('none'))).to.equal(false);
    });
  });

  it('counts the children that a delete takes along, without asking', async () => {
    const org = await home.startOrg({ allowances: { batchesUsed: 15_000 } });
    const ids = org.insert(
      'Account',
      times(3, () => ({ Name: 'A' })),
    );
    org.insert(
      'Contact',
      times(9, (n) => ({ LastName: 'C', AccountId: ids[n % 3] })),
    );
    home.write('ids.csv', `Id\n${ids[0]}\n${ids[1]}\n${ids[0].slice(0, 15)}\n`);
    const { result } = await analyze('-f ids.csv -s Account --hard-delete');
    expect(found(result, 'CASCADE_DELETE').details).to.deep.equal(['Contact: 6']);
    expect(found(result, 'DUPLICATE_KEYS').details).to.deep.equal(['Lines 2, 4']);
    expect(found(result, 'BATCH_LIMIT')).to.deep.include({ severity: 'error', evidence: { needed: 1, remaining: 0 } });
    expect(codesOf(result)).to.include.members(['HARD_DELETE', 'NO_AUTOMATION']);
    expect(org.count('Account')).to.equal(3);
  });

  it("counts only an upsert's new rows against tight storage, and keeps a data file that --report names", async () => {
    const org = await home.startOrg({ allowances: { storageMb: 3 } });
    org.insert(
      'Project__c',
      times(1024, (n) => ({ Name: 'P', Ext__c: `P${n}` })),
    );
    const text = csv('Name,Ext__c', 1126, (n) => `P,P${n}`);
    home.write('projects.csv', text);
    const flags = '-f projects.csv -s Project__c -i Ext__c --fail-on warning';
    const { code, result } = await analyze(flags);
    expect([code, result.allowances[2]]).to.deep.equal([0, { name: 'storageMb', needed: 0.2, remaining: 1 }]);
    expect([(await analyze(`${flags} --report projects.csv`)).code, home.read('projects.csv')]).to.deep.equal([
      2,
      text,
    ]);
  });

  it('reports on a run, and then estimates from what it showed', async () => {
    const org = await home.startOrg({
      speed: 100,
      triggers: [{ object: 'Lead', rowSeconds: 0.0126 }],
      validationRules: [{ object: 'Lead', field: 'LastName', pattern: '^L1.$', message: 'No <b>teens</b>' }],
    });
    home.write(
      'leads.csv',
      csv('LastName,Company', 2000, (n) => `L${n},Firm`),
    );
    const { result: run } = await home.bulkload('run -o org -f leads.csv -s Lead --json');
    await home.bulkload('results --report run.html');
    const page = home.read('run.html');
    expect(page).to.match(/>10<\/td><td[^>]*>FIELD_CUSTOM_VALIDATION_EXCEPTION<\/td><td[^>]*>No &#60;b&#62;teens/);
    for (const part of ['Timeline of batches', 'Throughput', 'Parallelism', 'Time in Apex'])
      expect(page).to.include(part);

    const { result } = await analyze('-f leads.csv -s Lead');
    expect(result.estimate).to.include({ basis: 'sameLoad', basisRunId: run.runId });
    expect(found(result, 'AUTOMATION').details.at(-1)).to.match(/Apex took (4[5-9]|5[0-5])%/);
    expect(found(result, 'RUN_REFUSED').evidence.reason).to.equal('RepeatedInsertError');
    expect(org.count('Lead')).to.equal(1990);
  });
});
