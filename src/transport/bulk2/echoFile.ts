import { hashText } from '../../model/hash.js';
import { longId } from '../../model/ids.js';
import { parseCsv, readReply } from '../../salesforce/csv.js';
import { UNSENT } from '../bulkApi.js';
import type { LineResult } from '../transport.js';

const placeIn = (names: string[], name: string): number =>
  names.findIndex((each) => each.toLowerCase() === name.toLowerCase());

/** One of a job's result files, whose rows echo the lines that were sent. Most batches need only a key of each echo. */
export class EchoFile {
  public readonly results: LineResult[] = [];
  /** That of each row's cell in the key column. */
  public readonly hashes: number[] = [];

  /** Throws `LostReply` for a file that breaks off inside a row. */
  public constructor(
    private readonly bytes: Buffer,
    keyColumn = '',
  ) {
    readReply(bytes, (rows) => {
      const names = rows.next() ?? [];
      const wanted = ['sf__Id', 'sf__Created', 'sf__Error', keyColumn].map((name) => placeIn(names, name));
      const places = names.map((_, column) => (wanted.includes(column) ? wanted.indexOf(column) : undefined));
      for (let cells; (cells = rows.next(places));) {
        const [id, created, error, key = ''] = cells as Array<string | undefined>;
        this.hashes.push(hashText(key));
        if (error !== undefined) this.results.push({ state: 'failed', error });
        else if (id === undefined) this.results.push(UNSENT);
        else this.results.push({ state: 'saved', id: longId(id), created: created === 'true' });
      }
    });
  }

  /** Each row's echoed cells, in the order of `header`. */
  public cellsOf(header: string[]): string[][] {
    const [names = [], ...rows] = parseCsv(this.bytes);
    const columns = header.map((name) => placeIn(names, name));
    return rows.map((row) => columns.map((column) => row[column] ?? ''));
  }
}
