import { hashText } from '../../model/hash.js';
import { longId } from '../../model/ids.js';
import { eachReplyRow, parseCsv, parseReply } from '../../salesforce/csv.js';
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
    const header = text.slice(0, text.indexOf('\n') + 1 || text.length);
    const [names = []] = parseReply(header);
    const [id, created, error, key] = ['sf__Id', 'sf__Created', 'sf__Error', keyColumn].map((name) =>
      placeIn(names, name),
    );
    const end = id === 0 && created === 1 && error < 0 && key > 1 ? this.takeSaved(header, key, names) : header.length;
    let isHeader = true;
    eachReplyRow(header + text.slice(end), (cells) => {
      if (isHeader) return void (isHeader = false);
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

  /**
   * Takes saved rows without making the cells that nobody reads, which is most of the parsing. Gives the place of the
   * first row that is not as usual, where the CSV parser takes over.
   */
  private takeSaved(header: string, key: number, { length: width }: string[]): number {
    const others = (count: number): string => `(?:,(?:"[^"]*")+){${count}}`;
    const row = new RegExp(
      `"(\\w{18})","(true|false)"${others(key - 2)},"([^"]*)"${others(width - key - 1)}\\r?\\n`,
      'y',
    );
    let end = (row.lastIndex = header.length);
    for (let match; (match = row.exec(this.text)); end = row.lastIndex) {
      this.hashes.push(hashText(match[3]));
      this.results.push({ state: 'saved', id: match[1], created: match[2] === 'true' });
    }
    return end;
  }
}
