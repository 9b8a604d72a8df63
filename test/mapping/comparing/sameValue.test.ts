import { expect } from 'chai';
import * as fc from 'fast-check';
import { longId } from '../../../src/model/ids.js';
import { sameValueFor } from '../../../src/mapping/comparing/sameValue.js';

const same = (type, sent, stored) => sameValueFor({ type })(sent, stored);
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 14, numRuns: 300 });

describe('whether a sent value equals a stored one', () => {
  for (const [type, sent, stored, expected] of [
    ['string', '', 'kept', true],
    ['string', '#N/A', '', true],
    ['string', '#N/A', '#N/A', false],
    ['string', ' #N/A', '#N/A', true],
    ['string', ' Acme ', 'Acme', true],
    ['string', 'Acme\u00a0', 'Acme', false],
    ['string', 'acme', 'Acme', false],
    ['string', '7', '007', false],
    ['picklist', 'hot', 'Hot', false],
    ['email', 'Ann@Example.com', 'ann@example.com', true],
    ['email', 'ann@example.com', 'Ann@example.com', false],
    ['string', 'Acme', 'Acme ', false],
    ['textarea', 'a\nb', 'a\r\nb', false],
    ['textarea', 'a\r\nb', 'a\nb', true],
    ['textarea', 'a\r\nb\r\n', 'a\r\nb', true],
    ['textarea', 'a\nb', 'a b', false],
    ['currency', '20000000.00', '2.0E7', true],
    ['double', '0', '', false],
    ['double', '123456789012345678', '123456789012345679', false],
    ['boolean', '#N/A', 'false', true],
    ['boolean', 'true', 'false', false],
    ['datetime', '2024-01-02T04:04:05.250+01:00', '2024-01-02T03:04:05.000Z', true],
    ['datetime', '2024-01-02T03:04:05.750Z', '2024-01-02T03:04:05.000Z', false],
    ['time', '03:04:05Z', '03:04:05.000Z', true],
    ['time', '03:04:05.250Z', '03:04:05.000Z', false],
    ['encryptedstring', '****', '****', false],
    ['encryptedstring', '#N/A', '', false],
  ])
    it(`${expected ? 'is so' : 'is not so'} for the ${type} ${JSON.stringify([sent, stored])}`, () =>
      expect(same(type, sent, stored)).to.equal(expected));

  it('goes by the value of a number, to its last digit', () =>
    holds(fc.bigInt(1n, 10n ** 17n), fc.nat(9), (digits, zeros) => {
      const stored = `${digits}${'0'.repeat(zeros)}`;
      return (
        same('double', `${digits}.00E${zeros}`, stored) &&
        !same('double', `${digits + 1n}E${zeros}`, stored) &&
        !same('double', `-${stored}`, stored)
      );
    }));

  it('takes both forms of an Id, but minds its case', () =>
    holds(
      fc.stringMatching(/^001[a-zA-Z0-9]{11}[a-z]$/),
      (id) => same('reference', id, longId(id)) && !same('reference', id.toUpperCase(), longId(id)),
    ));

  it('takes a multi-select list for a set', () =>
    holds(fc.shuffledSubarray(['A', 'B', 'C', 'a'], { minLength: 1 }), (values) => {
      const stored = values.toSorted().join(';');
      return same('multipicklist', values.join(';'), stored) && !same('multipicklist', `${stored};D`, stored);
    }));

  it('takes no two texts for one unless they differ only in the spaces around them', () =>
    holds(
      fc.stringMatching(/^[aA07 ]{1,3}$/),
      fc.stringMatching(/^[aA07]{1,2}$/),
      (sent, stored) => same('string', sent, stored) === (sent.trim() === stored),
    ));
});
