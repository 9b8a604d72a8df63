import { asCsv } from '../data/display.js';
import { sizeOfFile } from '../data/files.js';
import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import type { Field } from '../schema/schema.js';
import { duplicateValue, RowError } from './cells.js';
import { valueAfter, type Change, type Load } from './change.js';
import { duplicateChecks, type DuplicateCheck } from './duplicateRules.js';
import type { ObjectRule } from './objectRule.js';
import { OBJECT_RULES } from './objectRules.js';
import { BAD_REFERENCE, DELETED } from './prepare.js';
import { rollUpsOf, stampSummarising, type RollUp } from './stamps.js';

type Stamp = 'created' | 'creator' | 'modified' | 'modifier' | 'touched';

const STORAGE_FULL = new RowError('STORAGE_LIMIT_EXCEEDED', 'storage limit exceeded');
const NOT_DELETABLE = new RowError('INSUFFICIENT_ACCESS_OR_READONLY', 'insufficient access rights on object id');
const MB = 1024 * 1024;

/** Saves the rows of one transaction, each on its own merits. */
export class Saver {
  private readonly table: Table;
  private readonly date: number;
  private readonly rule?: ObjectRule;
  private readonly validations: Array<{ field?: Field; pattern: RegExp; message: string }>;
  private readonly duplicateChecks: DuplicateCheck[];
  private readonly rollUps: RollUp[];
  private readonly named: Record<'owner' | 'file' | 'autoName' | Stamp, Field | undefined>;

  public constructor(
    private readonly org: Org,
    private readonly load: Load,
  ) {
    const table = (this.table = load.table);
    this.date = org.clock.date();
    this.rule = OBJECT_RULES[table.name];
    this.validations = org.settings.validationRules
      .filter(({ object, active }) => active && object === table.name && !load.seeding)
      .map(({ field, pattern, message }) => ({ field: table.field(field), pattern: new RegExp(pattern), message }));
    this.duplicateChecks = duplicateChecks(org, load);
    this.rollUps = rollUpsOf(org, table);
    this.named = {
      owner: table.field('OwnerId'),
      created: table.field('CreatedDate'),
      modified: table.field('LastModifiedDate'),
      creator: table.field('CreatedById'),
      modifier: table.field('LastModifiedById'),
      touched: table.field('SystemModstamp'),
      file: table.fields.find(({ type }) => type === 'base64'),
      autoName: table.type.custom ? table.field('Name') : undefined,
    };
  }

  public save(change: Change): void {
    change.error ??= this.attempt(change)?.text;
  }

  private attempt(change: Change): RowError | undefined {
    const { table, org } = this;
    const hard = this.load.operation === 'hardDelete';
    if (change.row >= 0 && !table.isLive(change.row) && !(hard && table.isInRecycleBin(change.row))) return DELETED;
    if (change.event === 'delete') {
      if (!table.type.deletable && !this.load.seeding) return NOT_DELETABLE;
      const refusal = org.recycleBin.delete(table.handle(change.row), hard, this.load.user);
      if (!refusal) this.rollUp(change);
      return refusal;
    }
    this.stamp(change);
    this.fillIn(change);
    const error =
      this.rule?.before?.(org, table, change, this.load.seeding) ??
      this.checkFields(change) ??
      this.validate(change) ??
      this.findDuplicate(change) ??
      this.takeStorage(change);
    if (error) return error;
    this.rollUp(change);
    this.rule?.writing?.(org, table, change);
    this.write(change);
    this.rule?.after?.(org, table, change);
    return undefined;
  }

  private stamp({ event, row, values }: Change): void {
    const { created, creator, modified, modifier, touched } = this.named;
    const { user, seeding } = this.load;
    const isUpdate = event === 'update';
    if (touched && isUpdate && this.table.stored(row, touched) !== null) values[touched.index] ??= null;
    if (touched && modified && !seeding && values[modified.index]) values[touched.index] = this.date;
    if (modified) values[modified.index] ??= this.date;
    if (modifier && (user !== undefined || (isUpdate && this.table.stored(row, modifier) !== null))) {
      values[modifier.index] ??= user ?? null;
    }
    if (isUpdate) return;
    if (created) values[created.index] ??= this.date;
    if (creator && user !== undefined) values[creator.index] ??= user;
  }

  /** A parent is saved too when what it sums up changes. */
  private rollUp({ event, row, values }: Change): void {
    for (const { lookup, sums } of this.rollUps) {
      const changes = (field: Field): boolean =>
        values[field.index] !== undefined && values[field.index] !== this.table.get(row, field);
      if (event === 'update' && !changes(lookup) && !sums.some(changes)) continue;
      if (row >= 0) stampSummarising(this.org, this.table.get(row, lookup), this.load.user);
      stampSummarising(this.org, values[lookup.index], this.load.user);
    }
  }

  private fillIn({ event, values }: Change): void {
    const { owner } = this.named;
    if (owner && this.load.assignee !== undefined) values[owner.index] = this.load.assignee;
    if (event !== 'insert') return;
    if (owner && values[owner.index] === undefined) values[owner.index] = this.load.user ?? this.org.database.user;
    for (const field of this.table.fields) {
      if (field.default !== undefined && values[field.index] === undefined) values[field.index] = field.default;
    }
  }

  private checkFields(change: Change): RowError | undefined {
    let missing: string[] | undefined;
    for (const field of this.table.fields) {
      const value = change.values[field.index];
      if (value === undefined || value === null) {
        const needed = field.required && field.createable && field.type !== 'boolean';
        if (needed && (value === null || change.event === 'insert')) (missing ??= []).push(field.name);
        continue;
      }
      const error = field.unique
        ? this.checkUnique(change, field)
        : field.type === 'reference' && this.checkReference(change, field, value as number);
      if (error) return error;
    }
    const names = missing?.join(', ');
    return (
      missing && new RowError('REQUIRED_FIELD_MISSING', `Required fields are missing: [${names}]`, missing.join(' '))
    );
  }

  private checkUnique({ row, values }: Change, field: Field): RowError | undefined {
    const other = this.table.matching(field, values[field.index]!).find((found) => found !== row);
    return other === undefined ? undefined : duplicateValue(field, this.org.database.idOf(this.table.handle(other)));
  }

  /** Following `field` upwards from `start` reaches `record`. */
  private leadsTo(record: number, start: number, field: Field): boolean {
    const { database } = this.org;
    const seen = new Set<unknown>();
    for (let at: unknown = start; typeof at === 'number' && !seen.has(at); at = database.read(at, field.name)) {
      if (at === record) return true;
      if (database.tableOf(at) !== this.table) break;
      seen.add(at);
    }
    return false;
  }

  private checkReference({ row }: Change, field: Field, target: number): RowError | undefined {
    const { database } = this.org;
    if (target === database.user) return undefined;
    if (!database.isLive(target)) return DELETED;
    if (field.name === 'RecordTypeId' && database.read(target, 'SobjectType') !== this.table.name) return BAD_REFERENCE;
    if (row >= 0 && !field.custom && this.leadsTo(this.table.handle(row), target, field)) {
      return new RowError('CIRCULAR_DEPENDENCY', 'attempt to violate hierarchy constraints', field.name);
    }
    if (field !== this.named.owner || this.load.seeding || database.read(target, 'IsActive') !== false)
      return undefined;
    if (row >= 0 && this.table.get(row, field) === target) return undefined;
    const message = `operation performed with inactive user [${database.idOf(target).slice(0, 15)}] as owner`;
    return new RowError('INACTIVE_OWNER_OR_USER', message);
  }

  private validate(change: Change): RowError | undefined {
    const broken = this.validations.find(
      ({ field, pattern }) =>
        field && pattern.test(asCsv(this.org.database, field, valueAfter(this.table, change, field))),
    );
    return broken && new RowError('FIELD_CUSTOM_VALIDATION_EXCEPTION', broken.message, broken.field?.name);
  }

  private findDuplicate(change: Change): RowError | undefined {
    for (const check of this.duplicateChecks) {
      const error = check(change);
      if (error) return error;
    }
    return undefined;
  }

  private takeStorage({ event, values }: Change): RowError | undefined {
    if (event !== 'insert' || this.table.type.access) return undefined;
    const { database, settings } = this.org;
    const { file } = this.named;
    const bytes = file ? sizeOfFile(values[file.index]) : 0;
    const { storageKb } = this.table.type;
    const full = file
      ? database.storedFileBytes + bytes > settings.allowances.fileStorageMb * MB
      : storageKb > 0 && database.storedKb + storageKb > settings.allowances.storageMb * 1024;
    if (full && !this.load.seeding) return STORAGE_FULL;
    database.storedFileBytes += bytes;
    database.storedKb += storageKb;
    return undefined;
  }

  private write(change: Change): void {
    const { table } = this;
    const { values } = change;
    if (change.event === 'insert') {
      change.row = table.add();
      const { autoName } = this.named;
      if (autoName) values[autoName.index] ??= this.org.database.idOf(table.handle(change.row)).slice(0, 15);
    }
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (value !== undefined) table.set(change.row, table.fields[index], value);
    }
  }
}
