import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { useHome } from '../../support/harness.js';

const text = (name, more) => ({ name, type: 'string', length: 80, ...more });
const objects = {
  Contact: { fields: [text('MailingStreet', { type: 'textarea' }), text('MailingCity'), text('Nickname__c')] },
  Case: { fields: [text('SuppliedName'), text('SuppliedPhone', { type: 'phone' })] },
  Memo__c: { fields: [text('Patient__c', { complianceGroup: 'PII;GDPR' })] },
};
const PLANTED = /planted|7946.?1234|1971-02-03/i;
const KEY = 'a-key-that-the-whole-team-shares';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

describe('masking through the command', () => {
  const home = useHome({ perTest: true });

  it('leaves no planted value, and no key, in the target, on the disk, in a dataset or in any output', async () => {
    const prod = await home.startOrg({ sandbox: false, personAccounts: true, objects }, { alias: 'prod' });
    const dev = await home.startOrg({ personAccounts: true, objects }, { alias: 'dev' });
    const name = { FirstName: 'Plantedfirst', LastName: 'Plantedlast' };
    const reach = { Phone: '020 7946 1234', Description: 'Spoke to Plantedfirst' };
    const Email = 'planted@planted.org';
    const [AccountId] = prod.insert('Account', [
      { Name: 'Mill' },
      { ...name, ...reach, PersonEmail: Email, BillingCity: 'Plantedtown' },
      { Name: 'Plantedlast Household' },
    ]);
    const address = { MailingStreet: '1 Planted Way', MailingCity: 'Plantedtown' };
    const contact = { ...name, ...reach, ...address, Email, Birthdate: '1971-02-03', Nickname__c: 'Plantedy' };
    prod.insert('Contact', [{ ...contact, AccountId, Ext__c: 'known' }]);
    // As in a full sandbox, the target starts with a real record, which the update must not keep as old values.
    dev.insert('Contact', [{ ...contact, Ext__c: 'known' }]);
    prod.insert('Lead', [{ ...name, Email, Company: 'Mill' }]);
    prod.insert('Case', [
      { AccountId, SuppliedName: 'Planted Person', SuppliedEmail: Email, SuppliedPhone: reach.Phone },
    ]);
    prod.insert('Memo__c', [{ Name: 'Memo', Account__c: AccountId, Patient__c: 'Plantedlast' }]);

    let output = '';
    const bulkload = async (command, code = 0) => {
      const ran = await home.bulkload(command, { env: { SF_BULKLOAD_MASK_KEY: KEY } });
      expect(ran.code, ran.stdout + ran.stderr).to.equal(code);
      output += ran.stdout + ran.stderr;
    };
    const roots = '--root Account --root Lead --root Memo__c --child Contact --child Case';
    await bulkload(`plan -o dev --source-org prod ${roots}`);
    expect(output)
      .to.include('Memo__c: masked: Email__c, Patient__c')
      .and.include('Case: text that is not masked: Subject');
    await bulkload('diff -o dev --source-org prod --output-dir changes --report diff.html');
    expect(output).to.include('6 to create, 1 to change');
    await bulkload('run -o dev --source-org prod --no-prompt --output-dir out');
    await bulkload('verify --json --output-dir out');
    await bulkload('export -o prod --plan bulkload.json --output-dir seed');
    expect(home.read('seed/Contact.csv')).to.include(dev.records('Lead')[0].Email);

    const copies = ['Account', 'Contact', 'Lead', 'Case', 'Memo__c'].map((object) => dev.records(object));
    expect(copies.map(({ length }) => length)).to.deep.equal([3, 2, 1, 1, 1]);
    const files = [home.stateDir, home.path('.')].flatMap(filesIn).map((path) => [path, readFileSync(path, 'latin1')]);
    for (const [place, content] of [['the target', JSON.stringify(copies)], ['the output', output], ...files])
      expect(PLANTED.exec(content)?.[0] ?? content.includes(KEY), place).to.equal(false);

    // Whoever has the key gets the same stand-ins, with no state of their own.
    rmSync(home.stateDir, { recursive: true });
    await bulkload('run -o dev --source-org prod --no-prompt');
    expect(new Set(dev.records('Lead').map((lead) => lead.Email)).size).to.equal(1);

    await bulkload('run -o dev --source-org prod --no-prompt --mask none');
    expect(dev.records('Contact').find(({ Ext__c }) => Ext__c === 'known')).to.include(contact);
  });
});
