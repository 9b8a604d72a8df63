import { SfError } from '@salesforce/core';
import { expect } from 'chai';
import { formatted, partsOf, raw, readShown, zipOf } from './workbooks.js';

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 150);
const SCRAPS = [
  '<',
  '>',
  '"',
  '&',
  '</c>',
  '<row>',
  '-1',
  '1e999',
  'XFE9',
  '{',
  '}',
  '[',
  ']',
  ',',
  ':',
  '\\',
  'null',
  '\0',
  '%',
  ';',
];

/** Gives whole numbers below a limit, the same ones for each seed. */
const randomFrom = (seed) => (limit) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * limit);

function mutated(text, random) {
  const at = random(text.length);
  return text.slice(0, at) + (random(3) ? SCRAPS[random(SCRAPS.length)] : '') + text.slice(at + random(6));
}

/** Undefined for a refusal. Any other error is a crash. */
const attempt = (content, extension) =>
  readShown(content, {}, extension).catch((error) => {
    expect(error, error.stack).to.be.instanceOf(SfError);
  });

describe('readers given damaged files', () => {
  const parts = partsOf([
    ['Name', 'Day', 'Rate'],
    ['A & B', formatted(46085.5, 'yyyy-mm-dd hh:mm'), formatted(0.15, '0.0%;[Red](0.0%)')],
    [raw('inlineStr', '<is><t>C</t></is>'), raw('e', '<f>X()</f><v>#N/A</v>'), formatted(1.5, '[h]:mm')],
  ]);

  it('read a workbook with a changed byte as it was, or refuse it', async () => {
    const [random, sound] = [randomFrom(1), zipOf(parts)];
    const { rows } = await readShown(sound);
    for (let round = 0; round < ROUNDS; round++) {
      const bytes = Buffer.from(sound);
      bytes[4 + random(bytes.length - 4)] ^= 1 << random(8);
      expect((await attempt(bytes))?.rows ?? rows, `round ${round}`).to.deep.equal(rows);
    }
  });

  it('read changed XML as whole rows, or refuse it', async () => {
    const [random, names] = [randomFrom(2), Object.keys(parts)];
    for (let round = 0; round < ROUNDS; round++) {
      const name = names[random(2) * random(names.length)];
      const read = await attempt(zipOf({ ...parts, [name]: mutated(parts[name], random) }));
      for (const row of read?.rows ?? []) expect(row, `round ${round}`).to.have.length(read.header.length);
    }
  });

  it('read changed JSON only where JSON.parse does, and to the same values', async () => {
    const random = randomFrom(3);
    const sound = JSON.stringify([{ A: 'x"}', B: 1.5 }, { A: 'y\\', P: { C: null } }, { A: '[z' }], null, 1);
    for (let round = 0; round < ROUNDS * 3; round++) {
      const text = mutated(sound, random);
      const read = await attempt(text, 'json');
      if (!read) continue;
      const found = read.rows.map((row) => row[read.header.indexOf('A')]).filter(Boolean);
      expect(found, text).to.deep.equal(JSON.parse(text).flatMap(({ A }) => A || []));
    }
  });
});
