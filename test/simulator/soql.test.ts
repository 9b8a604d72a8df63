import { expect } from 'chai';
import { addAccounts, times, useOrgs } from './client.js';

describe("the practice org's SOQL", () => {
  const start = useOrgs();

  it('filters, sorts and limits', async () => {
    const { org, api } = await start({ quirks: { shuffleQueries: true } });
    const ids = addAccounts(org, 5, (at) => ({
      NumberOfEmployees: at || null,
      Site: ["O'Neil", '50%', '500'][at],
      'Parent.Ext__c': at > 2 ? 'A1' : '',
    }));
    const FILTERS = {
      "Ext__c IN ('a1', 'A3', 'B')": '13',
      [`Id IN ('${ids[2].slice(0, 15)}', '${ids[4]}', '001000000000001')`]: '24',
      [`Id > '${ids[2]}'`]: '34',
      [`ParentId = '${ids[1]}' AND NumberOfEmployees >= 4`]: '4',
      "Site = 'o\\'neil' OR Parent.Name LIKE 'account _'": '034',
      "Site LIKE '50\\%'": '1',
      'NumberOfEmployees < 2': '1',
      "(NOT (Site = null OR Site = '500')) AND CreatedDate > 2020-01-01T00:00:00Z": '01',
      'Id IN (SELECT ParentId FROM Account)': '1',
    };
    const found = async (rest) =>
      (await api.query(`SELECT Ext__c FROM Account ${rest}`)).records.map((one) => one.Ext__c[1]).join('');
    for (const [where, rows] of Object.entries(FILTERS))
      expect(await found(`WHERE ${where} ORDER BY Id`), where).to.equal(rows);
    expect(await found('ORDER BY ParentId DESC NULLS LAST, Name DESC LIMIT 3')).to.equal('432');
    expect(await found('')).not.to.equal('01234');
  });

  it('nests parents, polymorphic ones too, and pages', async () => {
    const { org, api } = await start({ allowances: { queryPageRows: 1 } });
    const [account] = addAccounts(org, 1);
    org.insert('Task', [{ WhatId: account }, {}]);
    const first = await api.query('SELECT what.name, What.Type, Account.Owner.Alias FROM Task');
    expect(first).to.nested.include({ totalSize: 2, done: false, 'records[0].Account.Owner.Alias': 'admin' });
    expect(first.records[0].What).to.include({ Name: 'Account 0', Type: 'Account' });
    expect((await api.rest(first.nextRecordsUrl)).json).to.nested.include({ done: true, 'records[0].What': null });
  });

  it('counts and groups, up to 2,000 groups', async () => {
    const { org, api } = await start();
    const ids = addAccounts(org, 2001);
    org.insert(
      'Contact',
      times(4, (at) => ({ LastName: 'x', AccountId: ids[at > 0 ? 1 : 0] })),
    );
    expect(await api.query('SELECT COUNT() FROM Contact')).to.eql({ totalSize: 4, done: true, records: [] });
    const { records } = await api.query(
      'SELECT AccountId, COUNT(Id) n, MAX(LastName) FROM Contact GROUP BY AccountId HAVING COUNT(Id) > 1',
    );
    expect(records).to.eql([{ attributes: { type: 'AggregateResult' }, AccountId: ids[1], n: 3, expr0: 'x' }]);
    expect((await api.query('SELECT Name FROM Account GROUP BY Name'))[0].errorCode).to.equal('EXCEEDED_ID_LIMIT');
  });

  it('refuses what Salesforce refuses', async () => {
    const { api } = await start();
    const REFUSED = {
      'SELECT Id FROM Accout': 'INVALID_TYPE',
      'SELECT Nope FROM Account': 'INVALID_FIELD',
      'SELECT Id, id FROM Account': 'INVALID_FIELD',
      'SELECT What.Ext__c FROM Task': 'INVALID_FIELD',
      "SELECT Id FROM Account WHERE Description = 'x'": 'INVALID_FIELD',
      "SELECT Id FROM Account WHERE NumberOfEmployees = '1'": 'INVALID_FIELD',
      "SELECT Id FROM Account WHERE Id = 'x'": 'INVALID_QUERY_FILTER_OPERATOR',
      "SELECT Id FROM Account WHERE Name = 'a' AND Site = 'b' OR Site = 'c'": 'MALFORMED_QUERY',
      'SELECT Name, COUNT(Id) FROM Account': 'MALFORMED_QUERY',
      'SELECT COUNT() FROM EntityDefinition': 'MALFORMED_QUERY',
      'SELECT Id FROM ValidationRule': 'INVALID_TYPE',
    };
    for (const [soql, code] of Object.entries(REFUSED))
      expect((await api.query(soql))[0]?.errorCode, soql).to.equal(code);
    expect((await api.rest(`query?q=${'x'.repeat(16_384)}`)).status).to.equal(431);
  });

  it('shows automation and sharing in the setup objects, to those who may see them', async () => {
    const object = 'Memo__c';
    const { org, api } = await start({
      objects: { Account: { fields: [{ name: 'Memos__c', type: 'double', rollUp: 'Memo__c.Account__c' }] } },
      sharingModels: { Account: 'Private' },
    });
    org.configure({
      triggers: [{ object }],
      flows: [{ object }, { object, active: false }],
      workflowRules: [{ object }],
      duplicateRules: [{ object }],
      validationRules: [{ object, field: 'Name', pattern: 'x', message: 'No.' }],
    });
    const PROBES = [
      ["ApexTrigger WHERE TableEnumOrId = 'Memo__c' AND Status = 'Active' AND UsageAfterInsert = true"],
      ["FlowDefinitionView WHERE IsActive = true AND TriggerObjectOrEvent.QualifiedApiName = 'Memo__c'"],
      ["ValidationRule WHERE EntityDefinition.QualifiedApiName = 'Memo__c'", 'tooling/query'],
      ["WorkflowRule WHERE TableEnumOrId = 'Memo__c'", 'tooling/query'],
      ["DuplicateRule WHERE SobjectType = 'Memo__c'"],
      ["FieldDefinition WHERE EntityDefinition.QualifiedApiName = 'Account' AND DataType LIKE 'Roll-Up Summary%'"],
      ["EntityDefinition WHERE InternalSharingModel = 'Private'"],
    ];
    for (const [from, resource] of PROBES)
      expect((await api.query(`SELECT Id FROM ${from}`, resource)).totalSize, from).to.equal(1);
    expect((await api.query('SELECT Id, IsSandbox FROM Organization')).records[0]).to.include({
      Id: org.orgId,
      IsSandbox: true,
    });
    org.configure({ permissions: { setup: false } });
    expect((await api.query('SELECT Id FROM ApexTrigger'))[0].errorCode).to.equal('INVALID_TYPE');
  });
});
