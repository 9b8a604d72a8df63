import { Messages } from '@salesforce/core';
import type { Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { type Field, type ObjectDescribe, sameName } from '../../salesforce/describe.js';
import { openLookup } from '../shaping/objectFrom.js';
import { detailedColumns } from '../shaping/valueTable.js';
import type { Table } from './bindColumns.js';
import type { Binding } from './binding.js';
import { ColumnFault, columnsError } from './columnFaults.js';
import type { Mapping } from './mapping.js';
import { matchColumn } from './matchColumn.js';
import { resolveTarget } from './resolveTarget.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'current');

/** The step finds its records by this field. It need not be one that the step can write. */
export const isMatchedOn = (field: Field, { matchOn }: Step): boolean =>
  matchOn?.some((name) => sameName(name, field.name)) === true;

/** Gives `matchOn` the names of the object's own fields: AccountId for the path Account.Name, whose column fills it. */
export async function useMatchFields(table: Table): Promise<void> {
  const { step, object, schema } = table;
  if (!step.matchOn) return;
  const names = new Set<string>();
  for (const column of step.matchOn) {
    const [, { objectFrom } = {}] =
      detailedColumns(step).find(([own, { field = own }]) => [field].flat().some((name) => sameName(name, column))) ??
      [];
    const target = objectFrom ? openLookup(table, column, objectFrom) : await resolveTarget(column, object, schema);
    if (target instanceof ColumnFault) throw columnsError(step, [{ column, fault: target }]);
    const { name, type, filterable } = target.field;
    if (type === 'id') throw messages.createError('error.matchOnId', [], [], 2);
    if (filterable === false) throw messages.createError('error.notSearchable', [object.name, name], [], 2);
    names.add(name);
  }
  step.matchOn = [...names];
}

/** A delete reads only the columns that it matches on: the mapping of those, and the places of all others. */
export function onlyMatchColumns({ step, header, object }: Table, mapping: Mapping): [Mapping, number[]] {
  const isWanted = (name: string): boolean => namesMatchField(name, object, step);
  return [
    {
      ...mapping,
      columns: mapping.columns.map((rule) => ({ ...rule, targets: rule.targets.filter(isWanted) })),
      constants: mapping.constants.filter(({ target }) => isWanted(target)),
    },
    [...header.keys()].filter((place) => !isWanted(header[place])),
  ];
}

const namesMatchField = (name: string, object: ObjectDescribe, step: Step): boolean =>
  matchColumn(name, object).some(({ field }) => isMatchedOn(field, step));

export function refuseUnboundMatch({ matchOn = [], file }: Step, bindings: Binding[]): void {
  const missing = matchOn.find((name) => !bindings.some(({ field }) => field.name === name));
  if (missing) throw messages.createError('error.noMatchColumn', [file, quoted(missing)], [], 2);
}
