import { hashText } from '../../model/hash.js';
import { longId } from '../../model/ids.js';
import { eachReplyRow, parseCsv } from '../../salesforce/csv.js';
import { UNSENT } from '../bulkApi.js';
import { ResultList } from '../resultList.js';

const placeIn = (names: string[], name: string): number =>
  names.findIndex((each) => each.toLowerCase() === name.toLowerCase());

/** One of a job's result files, whose rows echo the lines that were sent. Most batches need only a key of each echo. */
export class EchoFile {
  public readonly results: ResultList;
  /** That of each row's cell in the key column. */
  public readonly hashes: number[] = [];

  /** Throws `LostReply` for a file that breaks off inside a row. */
  public constructor(
    private readonly text: string,
    expected: number,
    keyColumn = '',
  ) {
    this.results = new ResultList(expected);
    let [id, created, error, key] = [-1, -1, -1, -1];
    let isHeader = true;
    eachReplyRow(text, (cells) => {
      if (isHeader) {
        [id, created, error, key] = ['sf__Id', 'sf__Created', 'sf__Error', keyColumn].map((name) =>
          placeIn(cells, name),
        );
        isHeader = false;
        return;
      }
      this.hashes.push(key < 0 ? 0 : hashText(cells[key]));
      if (error >= 0) this.results.push({ state: 'failed', error: cells[error] });
      else if (id < 0) this.results.push(UNSENT);
      else this.results.push({ state: 'saved', id: longId(cells[id]), created: cells[created] === 'true' });
    });
  }

  /** Each row's echoed cells, in the order of `header`. */
  public cellsOf(header: string[]): string[][] {
    const [names = [], ...rows] = parseCsv(this.text);
    const columns = header.map((name) => placeIn(names, name));
    return rows.map((row) => columns.map((column) => row[column] ?? ''));
  }
}
