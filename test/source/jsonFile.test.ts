import { expect } from 'chai';
import { fileOf, prepare, refusal } from '../mapping/tables.js';
import { readShown } from './workbooks.js';

const read = (text, extension = 'json') => readShown(text, {}, extension);
const attributes = { type: 'Contact', url: '/services/data/v62.0/sobjects/Contact/003' };
const query = (records, more) =>
  JSON.stringify(
    { status: 0, result: { records, totalSize: records.length, done: true, ...more }, warnings: [] },
    null,
    2,
  );

describe('a JSON file', () => {
  const records = [{ A: 'a}"[' }, { B: true, A: 1 }];
  const forms = {
    'a list': JSON.stringify(records),
    'one record on each line': records.map((each) => `${JSON.stringify(each)}\r\n`).join(''),
    "a command's output": query(records),
    "a query's result": JSON.stringify({ totalSize: 2, done: true, records }),
    'UTF-16': Buffer.from(`\uFEFF${query(records)}`, 'utf16le'),
  };
  for (const [form, text] of Object.entries(forms)) {
    it(`may be ${form}, with keys that differ`, async () => {
      const { header, rows, lines } = await read(text);
      expect([header, ...rows]).to.deep.equal([
        ['A', 'B'],
        ['a}"[', ''],
        ['1', 'true'],
      ]);
      expect(lines[1]).to.be.above(lines[0]);
    });
  }

  it('is known by its start', async () => {
    for (const text of [query(records), forms['UTF-16'], Buffer.from(forms['UTF-16']).swap16()])
      expect((await read(text, 'txt')).header).to.deep.equal(['A', 'B']);
    expect(await read('[ ]\n', 'txt').catch(({ message }) => message)).to.include('no records');
  });

  it('is read across pieces, and finds a key that only its last record has', async () => {
    const many = Array.from({ length: 5000 }, (_, row) => ({ A: `\\"é😀${row}` }));
    const { rows } = await read(query([...many, { B: 'b' }]));
    expect(rows).to.deep.equal([...many.map(({ A }) => [A, '']), ['', 'b']]);
  });

  it('loses no digit of a number, whose point is a point', async () => {
    const file = fileOf(
      '[{"Name": 1.10, "Amount__c": 1234567890123456.78}, {"Name": 1e21, "Amount__c": 1.234}]',
      'json',
    );
    const { rows } = await prepare('', { file, decimalSeparator: ',', columns: { Name: 'Body__c' } });
    expect(rows).to.deep.equal([
      ['1.10', '1234567890123456.78'],
      [`1${'0'.repeat(21)}`, '1.234'],
    ]);
  });

  it('clears with null, and leaves alone with a missing key or an empty field of a parent', async () => {
    const { rows } = await prepare('[{"Name": null, "Account__r": {"Name": null}}, {"Count__c": 0}]');
    expect(rows).to.deep.equal([
      ['#N/A', '', ''],
      ['', '', '0'],
    ]);
  });

  it('names parents by their paths, and addresses by their fields', async () => {
    const Account = { attributes, Name: 'Acme', Owner: { attributes, Email: 'a@example.com' } };
    const MailingAddress = { city: 'Bonn', latitude: null, longitude: null };
    const { header, rows } = await read(
      query([
        { attributes, Account: null, MailingAddress: null, Boss__r: null },
        { attributes, Account, MailingAddress, Boss__r: null },
      ]),
    );
    expect(header).to.deep.equal(['Account.Name', 'Account.Owner.Email', 'MailingCity']);
    expect(rows.at(-1)).to.deep.equal(['Acme', 'a@example.com', 'Bonn']);
  });

  it('is not what a CSV file becomes by its name', async () => {
    expect((await read('"Name"\n"Acme"\n')).rows).to.deep.equal([['Acme']]);
  });

  describe('is refused for', () => {
    const cases = {
      'a warning above it': [`Warning: an update is available\n${query(records)}`, /line 1: this is not JSON/],
      'a cut in a record': ['[{"A": 1},\n{"A": "x', /line 2: .*cut short/],
      'a cut between records': ['[{"A": 1}', /cut short/],
      'a cut after the records': [query(records).slice(0, -3), /cut short/],
      'a mistake': ['{"A": 1}\n{A: 2}', /line 2: .*not valid JSON/],
      'values that are not records': ['[1, 2]', /one object for each record/],
      'a repeated key': ['[{"A": 1, "A": 2}]', /same key twice/],
      'a part of a query': [query(records, { totalSize: 60_000 }), /only 2 of .* 60,000/],
      'a failed command': ['{"name": "X", "message": "No such column", "exitCode": 1, "status": 1}', /No such column/],
      'a subquery': [query([{ Contacts: { totalSize: 0, records: [] } }]), /"Contacts" holds a list/],
      'a subquery on a line': ['{"Name": "A", "Contacts": {"records": [{"B": 1}]}}', /"Contacts" holds a list/],
      totals: [query([{ attributes: { type: 'AggregateResult' }, expr0: 1 }]), /aggregate/],
      'a great many lists': [`{${'"a":[],'.repeat(400_000)}`, /2,000,000/],
      'deep nesting': ['{"a":'.repeat(100), /nested over 20/],
      'an endless record': [`{"A": "${'x'.repeat(2_100_000)}`, /2,000,000/],
      'no records': [query([]), /no records/],
    };
    for (const [name, [text, message]] of Object.entries(cases))
      it(name, async () => expect(await refusal(read(text))).to.match(message));
  });
});
