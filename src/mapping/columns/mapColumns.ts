import { isDelete, type Step } from '../../model/plan.js';
import { fieldNamed, isRequired, type ObjectDescribe, type OrgSchema, sameName } from '../../salesforce/describe.js';
import { RESULT_ID } from '../../source/csvFile.js';
import { quoted } from '../../model/quoted.js';
import { bindColumns } from './bindColumns.js';
import type { Binding } from './binding.js';
import { messages } from './columnMessages.js';
import { personFlagPlace, shareLookups, splitPersonAccounts } from './conditionalColumns.js';
import { goesById, idBinding, idPlaces, refuseIds } from './idColumn.js';
import { columnIndex, statedMapping } from './mapping.js';
import { idsTakenBy } from './resolveTarget.js';

/** Decides which field each column fills, or throws with every column that fills none. */
export async function mapColumns(
  step: Step,
  header: string[],
  schema: OrgSchema,
): Promise<{ bindings: Binding[]; warnings: string[] }> {
  const object = await schema.describe(step.object);
  const mapping = await statedMapping(step);
  const ids = idPlaces(step, header, object, mapping);
  const idField = fieldNamed(object, 'Id');
  const own = idField && goesById(step) ? [idBinding(step, header, idField, ids)] : [];
  if (isDelete(step.operation)) return { bindings: await withIdPrefixes(own, object, schema), warnings: [] };

  const keyField = upsertKey(step, object);
  const personFlag = personFlagPlace(header, object);
  const bound = await bindColumns({ step, header, object, schema }, mapping, [...ids, personFlag]);
  let bindings = shareLookups(step, await withIdPrefixes([...own, ...bound.bindings], object, schema));
  if (personFlag >= 0) bindings = splitPersonAccounts(step, bindings, personFlag);

  const isBound = (name: string): boolean => bindings.some(({ field }) => field.name === name);
  if (keyField && !isBound(keyField))
    throw messages.createError('error.noKeyColumn', [step.file, keyField], [keyField]);
  if (bindings.length === 0) throw messages.createError('error.nothingToLoad', [step.file]);

  const keyPlace = step.key ? columnIndex(header, step.key) : -1;
  const strayIds = ids.filter((place) => place !== keyPlace && !sameName(header[place], RESULT_ID));
  if (own.length === 0 && strayIds.length > 0) bindings[0].guard = refuseIds(step, header, strayIds);

  const missing = object.fields.filter(
    (field) => step.operation === 'insert' && isRequired(field) && !isBound(field.name),
  );
  const names = missing.map(({ name }) => name).join(', ');
  const warnings = names ? [messages.getMessage('warning.requiredUnmapped', [step.file, names])] : [];
  return { bindings, warnings: [...bound.warnings, ...warnings] };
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

async function withIdPrefixes(bindings: Binding[], object: ObjectDescribe, schema: OrgSchema): Promise<Binding[]> {
  return Promise.all(
    bindings.map(async (binding) => {
      const holdsIds = ['id', 'reference'].includes(binding.field.type) && !binding.lookup && !binding.fromSteps;
      return holdsIds ? { ...binding, idsOf: await idsTakenBy(binding.field, object, schema) } : binding;
    }),
  );
}
