import type { Field, ObjectType } from '../schema/schema.js';
import { SettingsError } from '../settings.js';
import type { Value } from './column.js';
import { Files } from './files.js';
import { makeId, serialOf } from './ids.js';
import { MOST_TABLES, rowOf, Table, type Fate } from './table.js';

export type Relationship = { child: Table; field: Field };

export class Database {
  public readonly tables: Table[];
  /** The user who is logged in. */
  public readonly user: number;
  public readonly files = new Files();
  public storedKb = 0;
  public storedFileBytes = 0;
  private readonly byPrefix: Map<string, Table>;
  private readonly byName: Map<string, Table>;
  private readonly children = new Map<Table, Relationship[]>();

  public constructor(
    types: ObjectType[],
    /** Characters 4 to 6 of the org's own Id, and of every other record's. */
    private readonly series: { org: string; records: string },
  ) {
    if (types.length > MOST_TABLES) throw new SettingsError(`A practice org holds at most ${MOST_TABLES} objects.`);
    this.tables = types.map((type, position) => new Table(type, position));
    this.byPrefix = new Map(this.tables.map((table) => [table.type.keyPrefix, table]));
    this.byName = new Map(this.tables.map((table) => [table.name.toLowerCase(), table]));
    this.user = this.table('User').handle(0);
    for (const parent of this.tables) {
      const lookupsIn = (child: Table): Relationship[] =>
        child.fields.filter((field) => field.referenceTo.includes(parent.name)).map((field) => ({ child, field }));
      this.children.set(parent, this.tables.flatMap(lookupsIn));
    }
  }

  public find(name: string): Table | undefined {
    return this.byName.get(name.toLowerCase());
  }

  public table(name: string): Table {
    const table = this.find(name);
    if (!table) throw new SettingsError(`The practice org has no object ${name}.`);
    return table;
  }

  public childrenOf(parent: Table): Relationship[] {
    return this.children.get(parent)!;
  }

  public tableOf(handle: number): Table {
    return this.tables[handle % MOST_TABLES];
  }

  public tableOfId(id: string): Table | undefined {
    return this.byPrefix.get(id.slice(0, 3));
  }

  public idOf(handle: number): string {
    const table = this.tableOf(handle);
    return makeId(table.type.keyPrefix, this.seriesOf(table), rowOf(handle) + 1);
  }

  /** The record, live or deleted, that a well-formed Id names. */
  public handleOf(id: string): number | undefined {
    const table = this.tableOfId(id);
    const row = serialOf(id) - 1;
    return table && id.startsWith(this.seriesOf(table), 3) && row >= 0 && row < table.size
      ? table.handle(row)
      : undefined;
  }

  public fate(handle: number): Fate {
    return this.tableOf(handle).fate(rowOf(handle));
  }

  public isLive(handle: number): boolean {
    return this.tableOf(handle).isLive(rowOf(handle));
  }

  /** A field of the record that a lookup's value names. */
  public read(handle: Value | undefined, name: string): Value {
    return typeof handle === 'number' ? this.tableOf(handle).read(rowOf(handle), name) : null;
  }

  /** The Account that an activity belongs to, through what it is about or else whom it is with. */
  public accountBehind(what: Value | undefined, who: Value | undefined): Value {
    if (typeof what === 'number' && this.tableOf(what).name === 'Account') return what;
    return this.read(what, 'AccountId') ?? this.read(who, 'AccountId');
  }

  /** Takes back all that `work` did, unless it says to keep it. */
  public tentatively(work: () => boolean): boolean {
    const { storedKb, storedFileBytes } = this;
    const journal: Array<() => void> = [];
    for (const table of this.tables) table.journal = journal;
    const keep = work();
    for (const table of this.tables) table.journal = undefined;
    if (keep) return true;
    for (const reverse of journal.reverse()) reverse();
    Object.assign(this, { storedKb, storedFileBytes });
    return false;
  }

  private seriesOf({ name }: Table): string {
    return name === 'Organization' ? this.series.org : this.series.records;
  }
}
