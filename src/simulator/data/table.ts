import { isDecimal, type Field, type ObjectType } from '../schema/schema.js';
import { Column, type Value } from './column.js';

/** A record's handle is one number that holds both its table and its row. */
export const MOST_TABLES = 128;
export const rowOf = (handle: number): number => Math.floor(handle / MOST_TABLES);

/** `cascaded` is in the Recycle Bin with its parent. `purged` can still be seen, and `gone` cannot. */
const FATES = ['gone', 'purged', 'binned', 'cascaded'] as const;
export type Fate = (typeof FATES)[number] | 'live';

type Index = Map<Value, number | Set<number>>;

let lastText = '';
let lastFolded = '';

/** Lowering case is dear, and a load mostly asks for the same key several times in a row. */
export function folded(value: Value): Value {
  if (typeof value !== 'string') return value;
  if (value !== lastText) [lastText, lastFolded] = [value, value.toLowerCase()];
  return lastFolded;
}

/** One object's records. */
export class Table {
  public size = 0;
  public liveCount = 0;
  /** Fields that are worked out when read, by field index. */
  public readonly formulas: Array<((row: number) => Value) | undefined> = [];
  /** How often clients have saved each row. */
  public readonly saves = new Column('number');
  /** While a transaction may be rolled back, what reverses each change. */
  public journal?: Array<() => void>;
  public readonly name: string;
  public readonly fields: Field[];
  private readonly columns: Column[];
  private readonly indexes: Array<Index | undefined> = [];
  private readonly byName: Map<string, Field>;
  /** Null while the record lives, then the position of its fate. */
  private readonly deletions = new Column('number');

  public constructor(
    public readonly type: ObjectType,
    private readonly position: number,
  ) {
    this.name = type.name;
    this.fields = type.fields;
    this.columns = type.fields.map((field) => new Column(kindOf(field)));
    this.byName = new Map(
      type.fields.flatMap((field) => [
        [field.name, field],
        [field.name.toLowerCase(), field],
      ]),
    );
  }

  public field(name: string): Field | undefined {
    return this.byName.get(name) ?? this.byName.get(name.toLowerCase());
  }

  public relationship(name: string): Field | undefined {
    return this.fields.find((field) => field.relationshipName?.toLowerCase() === name.toLowerCase());
  }

  public handle(row: number): number {
    return row * MOST_TABLES + this.position;
  }

  public get(row: number, field: Field): Value {
    const formula = this.formulas[field.index];
    return formula ? formula(row) : this.columns[field.index].get(row);
  }

  /** What the column holds, whatever a formula makes of it. */
  public stored(row: number, field: Field): Value {
    return this.columns[field.index].get(row);
  }

  /** Null too when the object has no such field. */
  public read(row: number, name: string): Value {
    const field = this.field(name);
    return field ? this.get(row, field) : null;
  }

  public set(row: number, field: Field, value: Value): void {
    this.journal?.push(this.set.bind(this, row, field, this.stored(row, field)));
    const index = this.indexes[field.index];
    const before = index ? this.columns[field.index].get(row) : null;
    // A Map counts deleted entries towards its limit of 2^24, which an upsert of ten million unchanged keys would reach.
    if (index && !(typeof value === 'string' && value === before)) {
      leave(index, before, row);
      enter(index, value, row);
    }
    this.columns[field.index].set(row, value);
  }

  public add(): number {
    this.journal?.push(this.setFate.bind(this, this.size, 'gone'));
    this.liveCount++;
    return this.size++;
  }

  public fate(row: number): Fate {
    const position = this.deletions.get(row) as number | null;
    return position === null ? 'live' : FATES[position];
  }

  public setFate(row: number, fate: Fate): void {
    this.journal?.push(this.setFate.bind(this, row, this.fate(row)));
    this.liveCount += Number(fate === 'live') - Number(this.isLive(row));
    this.deletions.set(row, fate === 'live' ? null : FATES.indexOf(fate));
  }

  public isLive(row: number): boolean {
    return this.deletions.get(row) === null;
  }

  public isInRecycleBin(row: number): boolean {
    return this.fate(row) === 'binned' || this.fate(row) === 'cascaded';
  }

  public *liveRows(): Generator<number, undefined> {
    for (let row = 0; row < this.size; row++) if (this.isLive(row)) yield row;
  }

  /** The rows, deleted ones too, that hold this value in any letter case. */
  public rowsWith(field: Field, value: Value): number[] {
    if (this.formulas[field.index]) {
      const key = folded(value);
      return [...Array(this.size).keys()].filter((row) => folded(this.get(row, field)) === key);
    }
    const found = (this.indexes[field.index] ??= this.buildIndex(field)).get(folded(value));
    return found === undefined ? [] : typeof found === 'number' ? [found] : [...found];
  }

  /** The live rows that a key names. Case is ignored only in a unique field that is not case-sensitive. */
  public matching(field: Field, value: Value): number[] {
    const anyCase = typeof value !== 'string' || (field.unique && !field.caseSensitive) || field.type === 'email';
    return this.rowsWith(field, value).filter((row) => this.isLive(row) && (anyCase || this.get(row, field) === value));
  }

  private buildIndex(field: Field): Index {
    const index: Index = new Map();
    for (let row = 0; row < this.size; row++) enter(index, this.get(row, field), row);
    return index;
  }
}

function kindOf(field: Field): 'text' | 'number' | 'boolean' {
  if (field.type === 'boolean') return 'boolean';
  return isDecimal(field) || ['int', 'datetime', 'reference'].includes(field.type) ? 'number' : 'text';
}

function enter(index: Index, value: Value, row: number): void {
  if (value === null) return;
  const key = folded(value);
  const found = index.get(key);
  if (typeof found === 'object') found.add(row);
  else index.set(key, found === undefined ? row : new Set([found, row]));
}

function leave(index: Index, value: Value, row: number): void {
  if (value === null) return;
  const found = index.get(folded(value));
  if (typeof found === 'object') found.delete(row);
  else index.delete(folded(value));
}
