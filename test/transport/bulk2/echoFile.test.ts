import { expect } from 'chai';
import { LostReply } from '../../../src/model/errors.js';
import { hashText } from '../../../src/model/hash.js';
import { longId } from '../../../src/model/ids.js';
import { seededRandom } from '../../../src/simulator/random.js';
import { EchoFile } from '../../../src/transport/bulk2/echoFile.js';

describe("a Bulk 2.0 job's file of saved rows", () => {
  const HEADER = '"sf__Id","sf__Created",A,B,C';
  const CELLS = ['a', '', 'b,c', 'two\nlines', '"', '","', `\n"${longId('001000000000009')}","true",`];

  function fileOf(random) {
    const pick = (list) => list[Math.floor(random() * list.length)];
    const end = pick(['\n', '\r\n']);
    const rows = [1, 2, 3, 4].map((row) => [
      longId(`00100000000000${row}`),
      pick(['true', 'false']),
      ...[0, 1, 2].map(() => pick(CELLS)),
    ]);
    const quoted = (cell) => (/^\w*$/.test(cell) && random() < 0.05 ? cell : `"${cell.replaceAll('"', '""')}"`);
    return { rows, text: [HEADER, ...rows.map((row) => row.map(quoted).join(','))].join(end) + pick([end, '']) };
  }

  it('gives each row its own result and key, whatever its cells hold', () => {
    const random = seededRandom(1);
    for (let round = 0; round < 600; round++) {
      const [{ rows, text }, key] = [fileOf(random), round % 3];
      const { results, hashes } = new EchoFile(text, rows.length, 'ABC'[key]);
      expect(hashes).to.deep.equal(rows.map((row) => hashText(row[2 + key])));
      expect(rows.map((_, line) => results.at(line))).to.deep.equal(
        rows.map(([id, created]) => ({ state: 'saved', id, created: created === 'true' })),
      );
    }
  });

  it('is fetched again when it breaks off inside a row', () => {
    const row = `"${longId('001000000000001')}","true","a","b","c"\n`;
    for (const rest of [row.slice(0, 9), row.slice(0, -6), row.slice(0, -2)])
      expect(() => new EchoFile(`${HEADER}\n${row}${rest}`, 2, 'A')).to.throw(LostReply);
  });
});
