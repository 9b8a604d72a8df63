import { isDelete, type Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { fieldNamed, isRequired, type ObjectDescribe, type OrgSchema } from '../../salesforce/describe.js';
import { emptyTableNotes, withTableFiles } from '../shaping/tableFiles.js';
import { fillsOf, type Origin } from './bindColumns.js';
import type { Binding } from './binding.js';
import { bindLayout } from './bindLayout.js';
import { messages } from './columnMessages.js';
import { personFlagPlace } from './conditionalColumns.js';
import { goesById, idPlaces, refuseUnclearIds } from './idColumn.js';
import { statedMapping } from './mapping.js';
import { onlyMatchColumns, refuseUnboundMatch, useMatchFields } from './matchOn.js';

/** `notes` belong in the run's summary too. */
export type MappedColumns = { bindings: Binding[]; warnings: string[]; notes: string[] };

/** Decides which field each column fills, or throws with every column that fills none. */
export async function mapColumns(
  step: Step,
  header: string[],
  schema: OrgSchema,
  origin: Origin = {},
): Promise<MappedColumns> {
  const object = await schema.describe(step.object);
  const table = { step, header, object, schema };
  await useMatchFields(table);
  table.step = await withTableFiles(step);
  const mapping = await statedMapping(step);
  const ids = idPlaces(step, header, object, mapping);
  if (goesById(step)) refuseUnclearIds(step, header, ids);
  if (isDelete(step.operation)) {
    const fills =
      (step.matchOn ?? step.formulas) ? (await fillsOf(table, ...onlyMatchColumns(table, mapping), origin)).fills : [];
    const bindings = await bindLayout(table, { ids, personFlag: -1, fills, ...origin });
    refuseUnboundMatch(step, bindings);
    return { bindings, warnings: [], notes: [] };
  }

  const keyField = upsertKey(step, object);
  const personFlag = personFlagPlace(header, object);
  const { fills, warnings, notes } = await fillsOf(table, mapping, [...ids, personFlag], origin);
  const bindings = await bindLayout(table, { ids, personFlag, fills, ...origin });

  refuseUnboundMatch(step, bindings);
  const isBound = (name: string): boolean => bindings.some(({ field }) => field.name === name);
  if (keyField && !isBound(keyField))
    throw messages.createError('error.noKeyColumn', [step.file, keyField], [keyField]);
  if (bindings.length === 0) throw messages.createError('error.nothingToLoad', [step.file]);

  const missing = object.fields.filter(
    (field) => step.operation === 'insert' && isRequired(field) && !isBound(field.name),
  );
  const names = missing.map(({ name }) => name).join(', ');
  if (names) warnings.push(messages.getMessage('warning.requiredUnmapped', [step.file, names]));
  return { bindings, warnings, notes: [...notes, ...emptyTableNotes(step, table.step)] };
}

function upsertKey(step: Step, object: ObjectDescribe): string | undefined {
  if (step.operation !== 'upsert' || !step.externalId) return undefined;
  const keys = object.fields.filter((field) => field.externalId || field.idLookup || field.type === 'id');
  const key = fieldNamed(object, step.externalId);
  if (key && keys.includes(key)) return key.name;
  throw messages.createError(
    'error.notAnExternalId',
    [quoted(step.externalId), object.name],
    [keys.map(({ name }) => name).join(', ')],
  );
}
