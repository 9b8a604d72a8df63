import assert from 'node:assert/strict';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { LostReply } from '../../../src/model/errors.js';
import { ResultFile } from '../../../src/salesforce/query/resultFile.js';

function collectingFile() {
  const got = { headers: [], rows: [], counted: 0 };
  const file = new ResultFile({
    header: (line) => got.headers.push(...parse(line)),
    records(lines, count) {
      got.rows.push(...parse(lines));
      got.counted += count;
    },
  });
  return { file, got };
}

function* inPieces(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

describe('a file of query results', () => {
  it('gives each record once, wherever and however often its download is cut', async () => {
    const cell = fc.string({ unit: fc.constantFrom('a', '"', ',', '\n', '\r', 'é', '😀'), maxLength: 6 });
    const download = fc.record({ end: fc.nat(), pieceSize: fc.integer({ min: 1, max: 40 }) });
    const property = fc.asyncProperty(
      fc.array(fc.tuple(cell, cell)),
      fc.constantFrom('\n', '\r\n'),
      fc.array(download, { maxLength: 4 }),
      async (rows, ending, cutDownloads) => {
        const options = { quoted: true, quoted_empty: true, record_delimiter: ending };
        const bytes = Buffer.from(stringify([['Id', 'Name'], ...rows], options));
        const { file, got } = collectingFile();
        for (const { end, pieceSize } of cutDownloads) {
          const cut = inPieces(bytes.subarray(0, end % bytes.length), pieceSize);
          await assert.rejects(file.read(cut, rows.length), LostReply);
        }
        await file.read(inPieces(bytes, 7), rows.length);
        expect(got).to.deep.equal({ headers: [['Id', 'Name']], rows, counted: rows.length });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('stops when the second download differs from what was already given', async () => {
    const { file, got } = collectingFile();
    await assert.rejects(file.read([Buffer.from('"Id"\n"a"\n')], 2), LostReply);
    await assert.rejects(file.read([Buffer.from('"Id"\n"b"\n"a"\n')], 2), /different content/);
    expect(got.rows).to.deep.equal([['a']]);
  });
});
