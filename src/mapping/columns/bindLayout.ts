import { isDelete } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { type Field, fieldNamed, sameName } from '../../salesforce/describe.js';
import { RESULT_ID } from '../../source/csvFile.js';
import { textFor } from '../../source/typedCell.js';
import { splitByObject } from '../shaping/objectFrom.js';
import { withFallbackOwner } from '../shaping/replacedOwners.js';
import { Shaping } from '../shaping/shaping.js';
import { cellReader, cleanerFor } from '../values/cleanCell.js';
import { orgCurrencyCheck } from '../values/orgCurrencyCheck.js';
import { type Table, usable } from './bindColumns.js';
import { type Binding, isVerbatimColumn, valueField } from './binding.js';
import { ColumnFault, columnsError, fault } from './columnFaults.js';
import { shareLookups, splitPersonAccounts } from './conditionalColumns.js';
import { goesById, idBinding, refuseIds } from './idColumn.js';
import type { Fill, Layout } from './layout.js';
import { columnIndex } from './mapping.js';
import { idsTakenBy, type Target } from './resolveTarget.js';

/** Joins a layout to the org's fields as they are now. Throws with every column whose field cannot be loaded any more. */
export async function bindLayout(table: Table, layout: Layout): Promise<Binding[]> {
  const { step, header, object, schema } = table;
  const isVerbatim = (column: string): boolean => isVerbatimColumn(column, step, layout);
  const cellsOf = (target: Target & Pick<Fill, 'fromSteps'>, places: number[]): Array<Binding['read']> =>
    places.map((place) => {
      if (layout.isLegacy) return (cells) => cells[place];
      const clean = cleanerFor(target, step, isVerbatim(header[place]));
      const type = target.fromSteps ? 'string' : valueField(target).type;
      return cellReader(place, (cell) => clean(textFor(type, cell)), step);
    });

  const shaping = await Shaping.of(table, layout);
  const bind = (target: Target, { column, places, constant, fromSteps, isFormula }: Fill): Binding => {
    const binding: Binding = {
      ...target,
      column,
      ...(fromSteps && { fromSteps }),
      read: constant === undefined ? joined(cellsOf({ ...target, fromSteps }, places), target.field) : () => constant,
      isConstant: constant !== undefined,
      isVerbatim: places.every((place) => isVerbatim(header[place])),
      checkCurrencies: layout.isLegacy ? undefined : orgCurrencyCheck(table, target.field, column),
    };
    return (isFormula ? shaping?.withFormula(binding, column) : shaping?.withTable(binding, places)) ?? binding;
  };

  let bindings: Binding[] = [];
  const id = { field: fieldNamed(object, 'Id') as Field };
  const byId = id.field && goesById(step);
  if (byId) {
    const binding = idBinding(step, header, id.field, layout.ids, (place) => cellsOf(id, [place])[0]);
    const shaped = shaping?.withTable(binding, [columnIndex(header, binding.column)]) ?? binding;
    bindings.push({ ...shaped, isVerbatim: isVerbatim(binding.column) });
  }
  const faults = [];
  for (const fill of layout.fills) {
    const { column, fromSteps, objectFrom } = fill;
    // A lookup whose rows name their objects has a target for each of those too.
    const bound: Binding[] = [];
    for (const lookup of [fill.lookup, ...(objectFrom?.lookups ?? [])]) {
      const target = usable(await targetOf({ ...fill, lookup }, table), { target: fill.field, fromSteps }, step);
      if (target instanceof ColumnFault) faults.push({ column, fault: target });
      else bound.push(bind(target, fill));
    }
    bindings.push(...(objectFrom && bound[0] ? splitByObject(table, objectFrom, bound[0], bound.slice(1)) : bound));
  }
  if (faults.length > 0) throw columnsError(step, faults);
  if (layout.fallbackOwner) bindings = withFallbackOwner(bindings, layout.fallbackOwner);
  if (shaping && bindings.length > 0) bindings[0] = shaping.withFilter(bindings[0]);

  for (const binding of bindings) {
    binding.layout = layout;
    binding.shaping = shaping;
    const holdsIds = ['id', 'reference'].includes(binding.field.type) && !binding.lookup && !binding.fromSteps;
    if (holdsIds) binding.idsOf = await idsTakenBy(binding.field, object, schema);
  }
  if (isDelete(step.operation)) return bindings;

  bindings = shareLookups(step, bindings);
  if (layout.personFlag >= 0) bindings = splitPersonAccounts(step, bindings, layout.personFlag);
  const keyPlace = step.key ? columnIndex(header, step.key) : -1;
  const strayIds = layout.ids.filter((place) => place !== keyPlace && !sameName(header[place], RESULT_ID));
  if (!byId && strayIds.length > 0 && bindings.length > 0)
    bindings[0].guard = refuseIds(step, header, strayIds, cellsOf(id, strayIds));
  return bindings;
}

async function targetOf({ field: name, lookup }: Fill, { object, schema }: Table): Promise<Target | ColumnFault> {
  const field = fieldNamed(object, name);
  if (!field) return fault('fault.unknown', [object.name, quoted(name), '']);
  if (!lookup) return { field };
  const parent = await schema.describe(lookup.object);
  const by = fieldNamed(parent, lookup.by);
  if (!by) return fault('fault.unknown', [parent.name, quoted(lookup.by), '']);
  return { field, lookup: { ...lookup, object: parent, by } };
}

/** Data Loader joins columns for a text field, and takes the first for any other. */
function joined(readers: Array<Binding['read']>, field: Field): Binding['read'] {
  if (readers.length === 1 || !['string', 'textarea'].includes(field.type)) return readers[0];
  return (cells) =>
    readers
      .map((read) => read(cells))
      .filter((cell) => cell.trim() !== '')
      .join(', ');
}
