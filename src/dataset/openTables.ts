import { columnIndex } from '../mapping/columns/mapping.js';
import { lookupNamed } from '../mapping/columns/matchColumn.js';
import { openStepFile } from '../mapping/columns/openStepFile.js';
import { fieldOf } from '../migration/template.js';
import type { ColumnDetails, Step } from '../model/plan.js';
import { quoted } from '../model/quoted.js';
import { refuseAbsentColumns } from '../run/skippedColumns.js';
import { type Field, fieldNamed, type ObjectDescribe, type OrgSchema, sameName } from '../salesforce/describe.js';
import type { RowSource } from '../source/rowSource.js';
import { MARKS, namedColumnsOf, type NamedKind } from './format.js';
import { messages } from './messages.js';

/** These would decide which records are changed, or with what, behind the back of the record map. */
const REFUSED_KEYS = ['where', 'externalId', 'idColumn', 'formulas', 'filter', 'mapping'] as const;

export type TableColumn = {
  header: string;
  place: number;
  /** The target's, or a stand-in for one that it lacks. */
  field: Field;
  /** Its cells are the names of such records. */
  kind?: NamedKind;
  /** Its cells are keys of these objects' rows, as the plan says. */
  from?: string[];
};

/** One file of a dataset. */
export type DatasetTable = {
  step: Step;
  file: RowSource;
  /** As an org that had just these columns would describe it. */
  object: ObjectDescribe;
  keyPlace: number;
  columns: TableColumn[];
};

/** Checks every step and header, and reads no rows. */
export async function openTables(steps: Step[], schema: OrgSchema): Promise<DatasetTable[]> {
  const objects = await Promise.all(steps.map(async ({ object }) => schema.describe(object)));
  const objectOf = (name: string): string => objects[steps.findIndex((step) => step.name === name)].name;
  const tables: DatasetTable[] = [];
  for (const [index, step] of steps.entries()) {
    const target = objects[index];
    checkStep(step);
    if (tables.some(({ object }) => object.name === target.name))
      throw messages.createError('error.twoSteps', [target.name]);
    const file = await openStepFile(step, step.file, schema);
    const keyPlace = step.key ? columnIndex(file.header, step.key) : -1;
    if (step.key && keyPlace < 0) throw messages.createError('error.noKeyColumn', [step.file, quoted(step.key)]);
    const columns = file.header.flatMap((header, place) => {
      const details = detailsOf(step, header);
      const isOnlyKey = place === keyPlace && !details?.field && !fieldNamed(target, header)?.createable;
      if (!details || isOnlyKey) return [];
      const from = details.from && [details.from].flat().map(objectOf);
      return { header, place, ...fieldFor(step, String(details.field ?? header), target), ...(from && { from }) };
    });
    refuseRivals(step, columns);
    const fields = new Map(columns.map(({ field }) => [field.name, asCopied(field, target.name)]));
    const object = { ...target, fields: [fieldOf(target, 'Id'), ...fields.values()] };
    tables.push({ step, file, object, keyPlace, columns });
  }
  // A misspelt --skip-column would let the column be loaded.
  refuseAbsentColumns(
    steps.flatMap(({ columns = {} }) => Object.keys(columns).filter((name) => columns[name] === null)),
    tables.map(({ file }) => file.header),
  );
  return tables;
}

function checkStep(step: Step): void {
  const isSave = step.operation === (step.matchOn ? 'upsert' : 'insert');
  const key = REFUSED_KEYS.find((each) => step[each] !== undefined) ?? (isSave ? undefined : 'operation');
  if (key ?? step.isFromScript) throw messages.createError('error.notInDataset', [step.name, key ?? 'rows']);
}

/** Undefined for a column that is skipped. */
function detailsOf(step: Step, header: string): ColumnDetails | undefined {
  const [, stated = {}] = Object.entries(step.columns ?? {}).find(([name]) => sameName(name.trim(), header)) ?? [];
  if (stated === null) return undefined;
  const details = typeof stated === 'string' || Array.isArray(stated) ? { field: stated } : stated;
  const [key] =
    Object.entries(details).find(([name, value]) => name !== 'from' && (name !== 'field' || Array.isArray(value))) ??
    [];
  if (key) throw messages.createError('error.notInDataset', [step.name, `columns.${header}.${key}`]);
  return details;
}

function fieldFor(step: Step, name: string, target: ObjectDescribe): Pick<TableColumn, 'field' | 'kind'> {
  const plain = fieldNamed(target, name);
  if (plain && plain.type !== 'id') return { field: plain };
  for (const field of target.fields) {
    const named = namedColumnsOf(field).find(({ header }) => sameName(header, name));
    if (named) return { field, kind: named.kind };
  }
  const relationship = /([^:.]+)\./.exec(name)?.[1];
  if (plain ?? (relationship && lookupNamed(target, relationship)))
    throw messages.createError('error.foreignColumn', [step.file, quoted(name)]);
  return { field: standIn(target, name) };
}

/** For a field that the target lacks. */
export const standIn = (target: ObjectDescribe, name: string): Field => ({
  ...fieldOf(target, 'Id'),
  name,
  type: 'string',
  idLookup: false,
});

function refuseRivals({ file }: Step, columns: TableColumn[]): void {
  for (const column of columns) {
    const first = columns.find(({ field, kind }) => field === column.field && kind === column.kind) as TableColumn;
    if (first !== column)
      throw messages.createError('error.rivalColumns', [file, quoted(first.header), quoted(column.header)]);
  }
}

/** The source could write whatever has a column, so one that the target cannot is reported. */
const asCopied = (field: Field, object: string): Field => ({
  ...field,
  createable: !MARKS[object]?.includes(field.name),
});
