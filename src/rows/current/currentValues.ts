import { asStored, searchKeyFor } from '../../mapping/comparing/sameValue.js';
import { listOf } from '../../model/listOf.js';
import { withArchived } from '../../salesforce/archived.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { Field, ObjectDescribe } from '../../salesforce/describe.js';
import { fetchRecords } from '../../salesforce/query/fetchRecords.js';
import { canBeListed } from '../../salesforce/query/inLists.js';
import { BucketFile } from '../../store/bucketFile.js';
import { RecordPlaces } from './recordPlaces.js';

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

/** What the live records with some keys hold now. The values are on disk. */
export class CurrentValues {
  /** The names of a record's values. */
  public readonly columns: string[];

  private readonly textOf: (key: string[]) => string;
  private readonly keyTextOf: (record: string[]) => string;
  private readonly places: RecordPlaces;
  private readonly file: BucketFile;

  private constructor({ by, fields, count, path }: CurrentRequest) {
    const missing = by.map(({ name }) => name).filter((name) => name !== 'Id' && !fields.includes(name));
    this.columns = ['Id', ...fields, ...missing];
    this.textOf = keyTextFor(by);
    this.keyTextOf = keyTextFor(
      by,
      by.map(({ name }) => this.columns.indexOf(name)),
    );
    this.file = new BucketFile(path, this.columns.length);
    this.places = new RecordPlaces(count, this.file);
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
    const found = listOf<string[]>();
    for (let next = this.places.lastOf(text); next > 0;) {
      const { cells, number: before } = this.file.at(next);
      // Keys may share a place, and two queries may have given one record.
      if (this.keyTextOf(cells) === text && !hasId(found, cells[0])) found.push(cells);
      next = found.length < MOST_FOUND ? before : 0;
    }
    return found;
  }

  public dispose(): void {
    this.file.remove();
    this.places.release();
  }

  /** A query cannot list null, so each key is asked for by the most telling of its values that is not blank. */
  private async fetch(org: ConnectedOrg, request: CurrentRequest): Promise<void> {
    const { object, by } = request;
    const order = [...by.keys()].sort((one, other) => vagueness(by[one]) - vagueness(by[other]));
    const partOf = (key: string[]): number | undefined => {
      for (const part of order) if (key[part] !== '') return part;
      return undefined;
    };
    const counts = by.map(() => 0);
    for (const key of request.keys()) {
      const part = partOf(key);
      if (part === undefined) continue;
      counts[part]++;
      this.places.want(this.textOf(key));
    }

    const keep = (record: string[]): void => this.places.keep(this.keyTextOf(record), record);
    for (const part of order.filter((each) => counts[each] > 0)) {
      const values = function* (): Generator<string> {
        for (const key of request.keys()) {
          if (partOf(key) !== part) continue;
          yield key[part];
          const stored = asStored(by[part], key[part]);
          if (stored !== key[part]) yield stored;
        }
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

const hasId = (records: string[][], id: string): boolean => records.some((record) => record[0] === id);

/** A key that this many records share names none of them, so the rest need not be read. */
const MOST_FOUND = 50;

/** Gives one text for the keys that a query takes for the same. `places` say where a key has each field. */
export function keyTextFor(by: Field[], places = [...by.keys()]): (key: string[]) => string {
  const parts = by.map(searchKeyFor);
  if (parts.length === 1) return (key) => parts[0](key[places[0]]);
  return (key) => JSON.stringify(parts.map((textOf, part) => textOf(key[places[part]])));
}

function vagueness(field: Field): number {
  const { unique, externalId, idLookup, type } = field;
  if (unique || externalId || idLookup) return 0;
  if (/^(string|email|phone|url|reference)$/.test(type)) return 1;
  return type === 'boolean' || !canBeListed(field) ? 3 : 2;
}
