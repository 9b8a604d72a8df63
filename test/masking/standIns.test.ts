import { expect } from 'chai';
import { MaskKey } from '../../src/masking/key.js';
import { chooseMask } from '../../src/masking/level.js';
import { maskOf } from '../../src/masking/standIns.js';

const key = new MaskKey('0123456789abcdef', 'a test');
const field = (length, more) => ({ type: 'string', length, ...more });
const TEXT_KINDS = [
  'firstName',
  'lastName',
  'name',
  'company',
  'email',
  'phone',
  'street',
  'city',
  'code',
  'url',
  'text',
];
const values = Array.from({ length: 3000 }, (_, at) => `Value ${at}`);

describe('stand-ins', () => {
  for (const kind of TEXT_KINDS)
    it(`of the kind ${kind} fit any length, follow the key, and differ where they must`, () => {
      for (const length of [1, 5, 16, 17, 18, 29, 40, 255])
        for (const isDistinct of [false, true])
          for (const value of ['x', '李 小龙', 'a\nb', '1'.repeat(300)])
            expect(maskOf(kind, field(length), isDistinct, key)(value)).to.have.length.within(1, length);
      for (const length of [20, 80])
        expect(new Set(values.map(maskOf(kind, field(length), true, key))).size).to.equal(values.length);
      const under = (each) => values.slice(0, 9).map(maskOf(kind, field(80), false, each));
      expect(under(key)).not.to.deep.equal(under(new MaskKey('another key, as long', 'a test')));
    });

  it('stay the same from release to release', () => {
    const masked = ['name', 'email', 'phone', 'street'].map((kind) => maskOf(kind, field(80), false, key)('Ann 1'));
    expect(masked).to.deep.equal([
      'Jenna Amberley',
      'amara.990159d67e0dccbf@example.com',
      '(754) 555-0187',
      '743 Dunridge Avenue',
    ]);
  });

  it('are never the real value', () => {
    const mask = maskOf('code', field(5), false, key);
    for (let digit = 0; digit < 100; digit++) expect(mask(String(digit))).not.to.equal(String(digit));
  });

  it('keep dates and numbers valid', () => {
    const date = maskOf('date', field(0, { type: 'date' }), false, key);
    expect(date('1990-05-17')).to.match(/^19(88|89|90)-\d\d-\d\d$/);
    expect(date('1700-01-01') > '1700-01-01').to.equal(true);
    const number = field(0, { type: 'double', precision: 12, scale: 2 });
    expect(maskOf('number', number, false, key)('-123.45')).to.match(/^-\d{3}$/);
    expect(maskOf('number', number, true, key)('7')).to.match(/^\d{1,10}$/);
  });

  it('take no key that could be guessed', () => {
    expect(() => new MaskKey('secret', 'a test')).to.throw('fewer than 16');
  });
});

describe('the default mask', () => {
  const orgs = {
    production: { isProduction: true },
    sandbox: { isProduction: false },
    scratch: { isProduction: false, isScratch: true },
    unknown: { isProduction: true, isKindUnknown: true },
    folder: 'folder',
  };
  for (const [source, destination, level, plan = {}] of [
    ['production', 'production', 'none'],
    ['production', 'sandbox', 'personal'],
    ['production', 'unknown', 'personal'],
    ['unknown', 'scratch', 'personal'],
    ['sandbox', 'scratch', 'emails'],
    ['sandbox', 'folder', 'personal'],
    ['scratch', 'folder', 'emails'],
    ['production', 'sandbox', 'emails', { maskEmails: true }],
    ['production', 'sandbox', 'none', { maskEmails: false }],
  ])
    it(`is ${level} from ${source} to ${destination}, given ${JSON.stringify(plan)}`, () => {
      expect(chooseMask(plan, orgs[source], orgs[destination]).level).to.equal(level);
    });
});
