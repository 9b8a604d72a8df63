import { createHash } from 'node:crypto';
import { expect } from 'chai';
import { account, insert, made, mark, one, query, read, rest, usePlainRequests } from './plainRequests.js';

describe('What the org stores and tells', () => {
  usePlainRequests();

  it('folds line breaks (foldLineBreaks)', async () => {
    const id = await account({ BillingCity: 'a\r\nb', Description: 'a\r\nb' });
    expect([await read('Account', id, 'BillingCity'), await read('Account', id, 'Description')]).to.eql([
      'a b',
      'a\nb',
    ]);
  });

  it('cuts a datetime to the second (roundDatetimes)', async () => {
    const id = await one('Event', { Subject: mark, StartDateTime: '2030-01-01T10:00:59.900Z', DurationInMinutes: 30 });
    expect(await read('Event', id, 'StartDateTime')).to.equal('2030-01-01T10:00:59.000+0000');
  });

  it('refuses the empty Id in a lookup (emptyIdIsBlank)', async () => {
    expect((await insert('Account', [{ Name: mark, ParentId: '000000000000000AAA' }]))[0].success).to.equal(false);
  });

  it('trims text (trimText), and puts an email address in lower case', async () => {
    const id = await one('Contact', { LastName: mark, Title: '  padded  ', Email: `Case-${mark}@Example.com` });
    expect([await read('Contact', id, 'Title'), await read('Contact', id, 'Email')]).to.eql([
      'padded',
      `case-${mark}@example.com`,
    ]);
  });

  it("makes the primary role for an opportunity's contact", async () => {
    const ContactId = await one('Contact', { LastName: mark });
    const id = await one('Opportunity', { Name: mark, StageName: 'Prospecting', CloseDate: '2030-01-01', ContactId });
    const { records } = await query(
      `SELECT ContactId, IsPrimary FROM OpportunityContactRole WHERE OpportunityId = '${id}'`,
    );
    expect(records.map((role) => [role.ContactId, role.IsPrimary])).to.eql([[ContactId, true]]);
  });

  it("shows a standard child's cascade in its parent's describe", async function () {
    const { childRelationships } = await rest('sobjects/Order/describe');
    if (!childRelationships) this.skip();
    const items = childRelationships.find(
      ({ childSObject, field }) => childSObject === 'OrderItem' && field === 'OrderId',
    );
    expect(items.cascadeDelete).to.equal(true);
  });

  it("gives a file's MD5 in lower case (upperCaseChecksums)", async () => {
    const id = await one('ContentVersion', { PathOnClient: `${mark}.txt`, VersionData: btoa('some text') });
    made.push(await read('ContentVersion', id, 'ContentDocumentId'));
    expect(await read('ContentVersion', id, 'Checksum')).to.equal(createHash('md5').update('some text').digest('hex'));
  });

  it('refuses file links as the inner select of a query (linksInSemiJoins)', async () => {
    const links = `SELECT ContentDocumentId FROM ContentDocumentLink WHERE LinkedEntityId = '${await account()}'`;
    expect((await query(`SELECT Id FROM ContentDocument WHERE Id IN (${links})`))[0]?.errorCode).to.equal(
      'MALFORMED_QUERY',
    );
  });

  it('classifies a name or an address as one field (compoundFieldsDefinedOnce)', async () => {
    const soql =
      "SELECT QualifiedApiName, ComplianceGroup FROM FieldDefinition WHERE EntityDefinition.QualifiedApiName = 'Account'";
    const names = (await query(soql, 'tooling/query')).records.map((row) => row.QualifiedApiName);
    expect(names).to.include('BillingAddress').and.not.include('BillingCity');
  });

  it('tells its currency', async () => {
    expect((await rest('connect/organization')).features.defaultCurrencyIsoCode).to.match(/^[A-Z]{3}$/);
  });
});
