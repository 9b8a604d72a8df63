import { asCsv } from '../data/display.js';
import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import type { Field } from '../schema/schema.js';
import { RowError } from './cells.js';
import { valueAfter, type Change, type Load } from './change.js';
import { deleteRecord } from './delete.js';
import type { ObjectRule } from './objectRule.js';
import { OBJECT_RULES } from './objectRules.js';
import { BAD_REFERENCE, DELETED } from './prepare.js';

const STORAGE_FULL = new RowError('STORAGE_LIMIT_EXCEEDED', 'storage limit exceeded');
const MB = 1024 * 1024;

/** Saves the rows of one transaction, each on its own merits. */
export class Saver {
  private readonly table: Table;
  private readonly date: number;
  private readonly rule?: ObjectRule;
  private readonly validations: Array<{ field?: Field; pattern: RegExp; message: string }>;
  private readonly named: Record<'owner' | 'created' | 'modified' | 'file' | 'autoName', Field | undefined>;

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
    this.named = {
      owner: table.field('OwnerId'),
      created: table.field('CreatedDate'),
      modified: table.field('LastModifiedDate'),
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
    if (change.event === 'delete') return deleteRecord(org.database, table, change.row, hard);
    this.fillIn(change);
    const error =
      this.rule?.before?.(org, table, change, this.load.seeding) ??
      this.checkFields(change) ??
      this.validate(change) ??
      this.takeStorage(change);
    if (error) return error;
    this.write(change);
    this.rule?.after?.(org, table, change);
    return undefined;
  }

  private fillIn({ event, values }: Change): void {
    const { owner, created, modified } = this.named;
    if (modified) values[modified.index] ??= this.date;
    if (owner && this.load.assignee !== undefined) values[owner.index] = this.load.assignee;
    if (event !== 'insert') return;
    if (created) values[created.index] ??= this.date;
    if (owner && values[owner.index] === undefined) values[owner.index] = this.org.database.user;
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
    if (other === undefined) return undefined;
    const id = this.org.database.idOf(this.table.handle(other)).slice(0, 15);
    return new RowError(
      'DUPLICATE_VALUE',
      `duplicate value found: ${field.name} duplicates value on record with id: ${id}`,
    );
  }

  private checkReference({ row }: Change, field: Field, target: number): RowError | undefined {
    const { database } = this.org;
    if (target === database.user) return undefined;
    if (!database.isLive(target)) return DELETED;
    if (field.name === 'RecordTypeId' && database.read(target, 'SobjectType') !== this.table.name) return BAD_REFERENCE;
    if (row >= 0 && target === this.table.handle(row) && !field.custom) {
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

  private takeStorage({ event, values }: Change): RowError | undefined {
    if (event !== 'insert' || this.table.type.access) return undefined;
    const { database, settings } = this.org;
    const { file } = this.named;
    const bytes = file ? Buffer.byteLength(String(values[file.index] ?? ''), 'base64') : 0;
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
