import { basename } from 'node:path';
import { type DraftStep, isStated, skipping } from '../../draft/draftStep.js';
import { ColumnFault } from '../../mapping/columns/columnFaults.js';
import { resolveTarget } from '../../mapping/columns/resolveTarget.js';
import type { ColumnDetails, StepDraft } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { type Field, sameName } from '../../salesforce/describe.js';
import type { Conversion } from '../conversion.js';
import type { CsvFolder } from './csvFolder.js';
import { keyOf, type KeyPart, selectedFields } from './fields.js';
import { standInsOf } from './mocks.js';
import type { Entry } from './script.js';

/** A step, with the fields that its entry loads. */
export type FileStep = {
  entry: Entry;
  draft: DraftStep;
  fields: Field[];
  key: KeyPart[];
  tables: Map<string, ColumnDetails>;
};

type Folder = { folder: CsvFolder; excluded: string[]; conversion: Conversion };

/** Drafts all of a step but its lookups and its name. An entry whose file has no rows has none. */
export async function fileStepOf(
  written: Entry,
  { folder, excluded, conversion }: Folder,
): Promise<FileStep | undefined> {
  const { schema } = conversion.given.org;
  const [renames, tables] = [await folder.renamesOf(written), await folder.tablesOf(written)];
  const renamed = (name: string): string => renames.fields.get(name.trim().toLowerCase()) ?? name;
  const externalId = written.keys.externalId?.split(';').map(renamed).join(';');
  const excludedFields = written.keys.excludedFields?.map(renamed);
  const entry = {
    ...written,
    selected: written.selected.map(renamed),
    keys: { ...written.keys, externalId, excludedFields },
  };

  const file = folder.find(entry.object, entry.set);
  const object = await schema.describe(renames.object);
  const key = entry.operation === 'insert' ? [] : await keyOf(entry, object, schema, conversion);
  const fields = [
    ...new Set([...selectedFields(entry, object, excluded, conversion), ...key.map(({ field }) => field)]),
  ];
  const mocks = entry.mocks.map((mock) => ({ ...mock, name: renamed(mock.name) }));
  const { mask, constants } = standInsOf(mocks, fields, conversion);
  if (mask) conversion.refuse(`${entry.place}.mockFields`, 'mockInFiles');

  const step = { ...folder.options, object: object.name, file, constants, ...matchingOf(entry, key) };
  const draft = await conversion.open(step, object).catch((error: Error) => {
    if (error.name !== 'EmptyFileError') throw error;
  });
  if (!draft?.columns[0].values.length) {
    conversion.tell(object.name, 'files.noRows', basename(file));
    return undefined;
  }
  tellOfMatching(entry, key, draft.step, conversion);

  const unselected: string[] = [];
  for (const column of draft.columns.filter((each) => !isStated(draft, each))) {
    const name = renamed(column.name);
    const target = name === column.name ? undefined : await resolveTarget(name, object, schema);
    if (target instanceof ColumnFault) conversion.refuse(`${entry.place}.fieldMapping`, 'because', target.reason);
    else if (target) Object.assign(column, { field: target.field, target: name, fault: undefined });

    const { field } = column;
    if (!field || field.type === 'reference') continue;
    const table = tables.get(column.name.toLowerCase());
    if (field.type === 'id') {
      if (step.operation !== 'update' || key.length > 0) draft.state(skipping([column.name]));
    } else if (!fields.includes(field)) unselected.push(column.name);
    else if (table) draft.state({ [column.name]: { field: field.name, ...table } });
    // A key that nobody may write would be skipped as read-only.
    else if (target ?? (!field.createable && key.some((part) => part.field === field)))
      draft.state({ [column.name]: field.name });
  }
  draft.state(skipping(unselected));
  conversion.tellOf(unselected, object.name, 'files.unselected');
  for (const name of tables.keys())
    if (!draft.columns.some((column) => sameName(column.name, name)))
      conversion.tell(object.name, 'look.unusedTable', quoted(name));
  await leaveOutPersons(draft, conversion);
  return { entry, draft, fields, key, tables };
}

/** The org makes the contact of a person account, so SFDMU passes over its row. */
async function leaveOutPersons(draft: DraftStep, conversion: Conversion): Promise<void> {
  const flag = draft.columns.find(({ field }) => field?.name === 'IsPersonAccount');
  if (draft.object.name !== 'Contact' || !flag || draft.step.filter) return;
  let hasPersons = false;
  await draft.read((cells) => (hasPersons ||= /^(?:true|1)$/i.test(cells[flag.place].trim())));
  if (!hasPersons) return;
  draft.step.filter = `LOWER([${flag.name}]) <> 'true' && [${flag.name}] <> '1'`;
  conversion.tell(draft.name, 'look.personContacts');
}

function matchingOf({ operation }: Entry, key: KeyPart[]): Pick<StepDraft, 'operation' | 'externalId' | 'matchOn'> {
  if (key.length === 0) return { operation: operation === 'update' ? 'update' : 'insert' };
  const matchOn = key.map(({ path }) => path);
  if (operation === 'update') return { operation, matchOn };
  return {
    operation: 'upsert',
    ...(key.length === 1 && key[0].field.externalId ? { externalId: matchOn[0] } : { matchOn }),
  };
}

function tellOfMatching(
  entry: Entry,
  key: KeyPart[],
  { object, operation, externalId, matchOn }: StepDraft,
  conversion: Conversion,
): void {
  conversion.tellOf(matchOn ?? (externalId ? [externalId] : []), object, 'matchOn');
  if (operation === 'update') conversion.tell(object, 'files.update');
  if (operation === 'insert') conversion.tell(object, entry.operation === 'insert' ? 'insertAgain' : 'look.byId');
  if (entry.where) conversion.tell(object, operation === 'insert' ? 'files.where' : 'look.where', entry.where);
  if (entry.keys.master === false) conversion.tell(object, 'files.master');
  if (entry.isOrdered || entry.limit !== undefined) conversion.tell(object, 'files.order');
  const numbered = key.filter(({ field }) => field.autoNumber).map(({ path }) => path);
  if (matchOn && operation === 'upsert') conversion.tellOf(numbered, object, 'look.autoNumber');
}
