import { unzipSync } from 'fflate';
import { refuse } from '../refusal.js';
import { CsvReader } from './csv.js';

export type Content = { header: string[]; rows: string[][]; files?: Record<string, Uint8Array> };

const MOST = {
  rows: 10_000,
  fields: 5000,
  cell: 131_072,
  record: 400_000,
  files: 1000,
  unzipped: 20_000_000,
  name: 512,
};

const invalid = (message: string): never => refuse('InvalidBatch', message);

/** A batch's rows, within the limits that Salesforce checks only once the batch runs. */
export function readContent(body: Buffer, delimiter: string, zipped: boolean): Content {
  const files = zipped ? unzip(body) : undefined;
  const csv = files ? Buffer.from(files['request.txt'] ?? invalid('Failed to find request.txt in the zip')) : body;
  const [header, ...rows] = new CsvReader(csv.toString(), delimiter).rows();
  if (rows.length === 0) invalid('Records not found');
  if (rows.length > MOST.rows) invalid(`Records in a batch exceed the limit of ${MOST.rows}`);
  if (header.length > MOST.fields) invalid(`Failed to parse CSV. Exceeded max number of columns: ${MOST.fields}`);
  for (const cells of rows) {
    let characters = 0;
    for (const { length } of cells) {
      if (length > MOST.cell) invalid(`Failed to parse CSV. Exceeded max field size: ${MOST.cell}`);
      characters += length;
    }
    if (characters > MOST.record) invalid(`Failed to parse CSV. Exceeded max length for one record: ${MOST.record}`);
  }
  return { header, rows, files };
}

function unzip(body: Buffer): Record<string, Uint8Array> {
  let count = 0;
  let bytes = 0;
  try {
    return unzipSync(body, {
      filter({ name, originalSize }) {
        if (++count > MOST.files) throw new Error(`more than ${MOST.files} files`);
        if ((bytes += originalSize) > MOST.unzipped) throw new Error(`more than ${MOST.unzipped} bytes unzipped`);
        if (Buffer.byteLength(name) > MOST.name) throw new Error(`a file name of more than ${MOST.name} bytes`);
        return true;
      },
    });
  } catch (error) {
    return invalid(`Failed to read the zip: ${(error as Error).message}`);
  }
}
