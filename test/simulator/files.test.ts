import { createHash, randomBytes } from 'node:crypto';
import { expect } from 'chai';
import { addAccounts, useOrgs } from './client.js';

const note = { PathOnClient: 'note.txt', VersionData: 'aGk=' };

describe('files in the practice org', () => {
  const start = useOrgs();

  async function call(org, path, body) {
    const headers = { authorization: `Bearer ${org.token}` };
    return fetch(`${org.url}/services/data/v66.0/${path}`, { method: body ? 'POST' : 'GET', headers, body });
  }

  function form(entity, part, content) {
    const body = new FormData();
    body.append('entity_content', new Blob([JSON.stringify(entity)], { type: 'application/json' }));
    body.append(part, new Blob([content]), 'any.bin');
    return body;
  }

  it('takes a multipart upload, links it, and gives the same bytes back', async () => {
    const { org } = await start();
    const [account] = addAccounts(org, 1);
    const content = randomBytes(300_000);
    const entity = { PathOnClient: 'plan.pdf', FirstPublishLocationId: account };
    const { id } = await (await call(org, 'sobjects/ContentVersion', form(entity, 'VersionData', content))).json();
    const Checksum = createHash('md5').update(content).digest('hex');
    expect(org.record(id)).to.include({
      Checksum,
      ContentSize: 300_000,
      Title: 'plan',
      FileType: 'PDF',
      IsLatest: true,
    });
    expect(org.records('ContentDocumentLink').map((link) => link.LinkedEntityId)).to.eql([org.userId, account]);
    const downloaded = await (await call(org, `sobjects/ContentVersion/${id}/VersionData`)).arrayBuffer();
    expect(content.equals(Buffer.from(downloaded))).to.equal(true);
  });

  it('takes files in a collection, within the size of an attachment', async () => {
    const { org } = await start({ allowances: { attachmentBytes: 2 } });
    const [ParentId] = addAccounts(org, 1);
    const attributes = { type: 'Attachment', binaryPartName: 'one', binaryPartNameAlias: 'Body' };
    const upload = async (text) =>
      (
        await (
          await call(org, 'composite/sobjects', form({ records: [{ attributes, ParentId, Name: 'a' }] }, 'one', text))
        ).json()
      )[0];
    expect(org.file((await upload('hi')).id).toString()).to.equal('hi');
    expect((await upload('long')).errors[0].statusCode).to.equal('MAXIMUM_SIZE_OF_ATTACHMENT');
  });

  it("keeps a document's versions, and deletes them only with it", async () => {
    const { org, api } = await start({ allowances: { publications: 1 } });
    const [first] = org.insert('ContentVersion', [note]);
    const { ContentDocumentId } = org.record(first);
    const publish = () => api.rest('sobjects/ContentVersion', 'POST', { ...note, ContentDocumentId });
    await publish();
    expect(org.records('ContentVersion').map((one) => `${one.VersionNumber} ${one.IsLatest}`)).to.eql([
      '1 false',
      '2 true',
    ]);
    expect((await publish()).json[0].errorCode).to.equal('LIMIT_EXCEEDED');
    expect((await api.rest(`sobjects/ContentVersion/${first}`, 'DELETE')).status).to.equal(400);
    await api.rest(`sobjects/ContentDocument/${ContentDocumentId}`, 'DELETE');
    expect([org.count('ContentVersion'), org.count('ContentDocumentLink')]).to.eql([0, 0]);
  });

  it("shows links, and other users' files, only when they are asked for by Id", async () => {
    const { org, api } = await start();
    const [LinkedEntityId] = addAccounts(org, 1);
    org.colleague.insert('ContentVersion', [{ ...note, FirstPublishLocationId: LinkedEntityId }]);
    expect((await api.query('SELECT Id FROM ContentDocumentLink'))[0].errorCode).to.equal('MALFORMED_QUERY');
    expect((await api.query('SELECT Id FROM ContentVersion')).totalSize).to.equal(0);
    const links = await api.query(
      `SELECT ContentDocumentId FROM ContentDocumentLink WHERE LinkedEntityId = '${LinkedEntityId}'`,
    );
    const [{ ContentDocumentId }] = links.records;
    const versions = `SELECT Id FROM ContentVersion WHERE IsLatest = true AND ContentDocumentId IN ('${ContentDocumentId}')`;
    expect((await api.query(versions)).totalSize).to.equal(1);
    const again = await api.rest('sobjects/ContentDocumentLink', 'POST', { ContentDocumentId, LinkedEntityId });
    expect(again.json[0].errorCode).to.equal('DUPLICATE_VALUE');
    org.configure({ permissions: { queryAllFiles: true } });
    expect((await api.query('SELECT Id FROM ContentDocumentLink')).totalSize).to.equal(2);
  });

  it('tells how fields are classified, with one row for an address', async () => {
    const fields = [
      { name: 'Tax__c', type: 'string', complianceGroup: 'PII;GDPR', securityClassification: 'Restricted' },
    ];
    const { api } = await start({ objects: { Account: { fields } } });
    const soql =
      "SELECT QualifiedApiName, ComplianceGroup, SecurityClassification FROM FieldDefinition WHERE EntityDefinition.QualifiedApiName = 'Account'";
    const { records } = await api.query(soql, 'tooling/query');
    expect(records.at(-1)).to.include({ ComplianceGroup: 'PII;GDPR', SecurityClassification: 'Restricted' });
    expect(records.map((row) => row.QualifiedApiName))
      .to.include('BillingAddress')
      .and.not.include('BillingCity');
  });
});
