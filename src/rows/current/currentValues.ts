import { searchKeyFor } from '../../mapping/comparing/sameValue.js';
import { withArchived } from '../../salesforce/archived.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { Field, ObjectDescribe } from '../../salesforce/describe.js';
import { fetchRecords } from '../../salesforce/query/fetchRecords.js';
import { BucketFile } from '../../store/bucketFile.js';
import { KeyIndex } from '../keyIndex.js';

export type CurrentRequest = {
  object: ObjectDescribe;
  /** The fields by which records are found, as a query would find them. */
  by: Field[];
  /** Fields, or paths to a parent's. */
  fields: string[];
  /** At least the number of keys. */
  count: number;
  /** Each has a value for each of `by`, where '' is null. Called more than once. */
  keys(): Iterable<string[]>;
  /** Finds deleted records too. */
  withDeleted?: boolean;
  /** Where the values wait. */
  path: string;
};

/** The records that have been read for some keys. */
export type FoundRecords = Pick<CurrentValues, 'columns' | 'find' | 'dispose'>;

export type RecordReader = (org: ConnectedOrg, request: CurrentRequest) => Promise<FoundRecords>;

/** What the live records with some keys hold now. The values are on disk, and a key takes under twenty bytes of memory. */
export class CurrentValues {
  /** The names of a record's values. */
  public readonly columns: string[];

  private readonly keyPlaces: number[];
  private readonly textOf: (key: string[]) => string;
  private readonly index: KeyIndex;
  /** For each key, the place of its last record in the file. A record's number leads on to the one before. */
  private readonly lastRecords: Uint32Array;
  private readonly file: BucketFile;

  private constructor({ by, fields, count, path }: CurrentRequest) {
    const missing = by.map(({ name }) => name).filter((name) => name !== 'Id' && !fields.includes(name));
    this.columns = ['Id', ...fields, ...missing];
    this.keyPlaces = by.map(({ name }) => this.columns.indexOf(name));
    this.textOf = keyTextFor(by);
    this.index = new KeyIndex(count, () => '');
    this.lastRecords = new Uint32Array(count);
    this.file = new BucketFile(path, this.columns.length);
  }

  public static async read(org: ConnectedOrg, request: CurrentRequest): Promise<CurrentValues> {
    const current = new CurrentValues(request);
    try {
      await current.fetch(org, request);
      current.file.seal();
      return current;
    } catch (error) {
      current.dispose();
      throw error;
    }
  }

  /** The records with `key`. Each is its Id and then its fields. */
  public find(key: string[]): string[][] {
    const text = this.textOf(key);
    const found: string[][] = [];
    for (let next = this.lastRecords[this.index.last(text, false)]; next > 0;) {
      const { cells, number: before } = this.file.at(next);
      // The index knows only hashes, and two queries may have given one record.
      if (this.keyTextOf(cells) === text && !found.some(([id]) => id === cells[0])) found.push(cells);
      next = found.length < MOST_FOUND ? before : 0;
    }
    return found;
  }

  public dispose(): void {
    this.file.remove();
  }

  private keyTextOf(record: string[]): string {
    return this.textOf(this.keyPlaces.map((place) => record[place]));
  }

  /** A query cannot list null, so each key is asked for by the most telling of its values that is not blank. */
  private async fetch(org: ConnectedOrg, request: CurrentRequest): Promise<void> {
    const { object, by } = request;
    const order = [...by.keys()].sort((one, other) => vagueness(by[one]) - vagueness(by[other]));
    const partOf = (key: string[]): number | undefined => order.find((part) => key[part] !== '');
    const counts = by.map(() => 0);
    let number = 0;
    for (const key of request.keys()) {
      const part = partOf(key);
      if (part === undefined) continue;
      counts[part]++;
      this.index.add(this.textOf(key), number++, false);
    }

    const keep = (record: string[]): void => {
      const key = this.index.last(this.keyTextOf(record), false);
      if (key < 0) return;
      this.lastRecords[key] = this.file.append(Math.floor(key / KEYS_IN_A_BUCKET), record, this.lastRecords[key]);
    };
    for (const part of order.filter((each) => counts[each] > 0)) {
      const values = function* (): Generator<string> {
        for (const key of request.keys()) if (partOf(key) === part) yield key[part];
      };
      const query = {
        object: object.name,
        by: by[part],
        fields: this.columns,
        ...(request.withDeleted ? { allRows: true } : withArchived(object.name)),
      };
      await fetchRecords(org, { ...query, count: counts[part], values, isPassing: true }, keep);
    }
  }
}

/** Records are mostly looked up in the order of their keys. */
const KEYS_IN_A_BUCKET = 1 << 14;

/** A key that this many records share names none of them, so the rest need not be read. */
const MOST_FOUND = 50;

/** Gives one text for the keys that a query takes for the same. */
export function keyTextFor(by: Field[]): (key: string[]) => string {
  const parts = by.map(searchKeyFor);
  if (parts.length === 1) return (key) => parts[0](key[0]);
  return (key) => JSON.stringify(parts.map((textOf, part) => textOf(key[part])));
}

function vagueness({ unique, externalId, idLookup, type }: Field): number {
  if (unique || externalId || idLookup) return 0;
  if (/^(string|email|phone|url|reference)$/.test(type)) return 1;
  return /^(boolean|multipicklist)$/.test(type) ? 3 : 2;
}
