import { isValue, matchKeyFor } from '../mapping/matchKey.js';
import { unlessRefused } from '../model/errors.js';
import { KeyIndex } from '../rows/keyIndex.js';
import type { Pass } from '../rows/rounds/pass.js';
import type { Column } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import { KeyColumn } from './keyColumn.js';

/** Looks up the records that rows will change, since changing one locks the parents that it has now. */
export class CurrentRecords {
  private readonly identity: Column;
  private readonly keyOf: (value: string) => string;
  private index?: KeyIndex;
  private count = 0;

  /** `fields` says for each field whether its values are needed as well as its keys. */
  public constructor(
    private readonly pass: Pass,
    private readonly identityPlace: number,
    private readonly fields: Map<string, boolean>,
  ) {
    this.identity = pass.identity as Column;
    this.keyOf = matchKeyFor(this.identity.field, !this.identity.field.caseSensitive);
    // Lines are for different records, so no key needs reading back.
    this.index = new KeyIndex(pass.rows.count, () => '');
  }

  public add(row: number, values: string[]): void {
    const value = values[this.identityPlace];
    if (!isValue(value)) return;
    this.index?.add(this.keyOf(value), row);
    this.count++;
  }

  /** The current value of each field, for the rows whose record exists. */
  public async fetch(org: ConnectedOrg, rows: Uint32Array): Promise<Map<string, KeyColumn>> {
    const { identity, pass, count } = this;
    const index = this.index as KeyIndex;
    this.index = undefined;
    const columns = [...this.fields.values()].map((keepsNames) => new KeyColumn(pass.rows.count, { keepsNames }));
    const values = function* (): Generator<string> {
      let next = 0;
      for (const { cells } of pass.rows.file.each((row) => row === rows[next])) {
        const value = identity.valueOf(cells, rows[next++]);
        if (isValue(value)) yield value;
      }
    };
    const fields = [identity.field.name, ...this.fields.keys()];
    const fetched = fetchRecords(
      org,
      { object: pass.rows.object.name, by: identity.field, fields, count, values },
      (cells) => {
        const row = index.last(this.keyOf(cells[0]), false);
        if (row >= 0) for (let place = 0; place < columns.length; place++) columns[place].set(row, cells[place + 1]);
      },
    );
    // A user who may change records but not query them can still load: lock failures are then sent again.
    await unlessRefused(fetched);
    return new Map([...this.fields.keys()].map((name, place) => [name, columns[place]]));
  }
}
