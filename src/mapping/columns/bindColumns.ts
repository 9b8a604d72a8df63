import type { Step } from '../../model/plan.js';
import { type Field, type ObjectDescribe, type OrgSchema, sameName } from '../../salesforce/describe.js';
import { RESULT_ID } from '../../source/csvFile.js';
import { quoted } from '../../model/quoted.js';
import type { Binding } from './binding.js';
import { ColumnFault, columnsError, listed } from './columnFaults.js';
import { messages } from './columnMessages.js';
import { namesId } from './idColumn.js';
import { type Mapping, placesOf } from './mapping.js';
import { isWritable } from './matchColumn.js';
import { resolveTarget, type Target } from './resolveTarget.js';

export type Table = { step: Step; header: string[]; object: ObjectDescribe; schema: OrgSchema };

/** Values that ask to go into the field named `target`. */
type Request = Pick<Binding, 'column' | 'fromSteps'> & {
  target: string;
  reader(field: Field): Binding['read'];
  /** The column has another use, so it need not match a field. */
  optional?: boolean;
  overridesColumns?: boolean;
};

/** Binds every field but the record's own Id. The columns at `taken` are loaded only where the mapping says so. */
export async function bindColumns(
  table: Table,
  mapping: Mapping,
  taken: number[],
): Promise<{ bindings: Binding[]; warnings: string[] }> {
  const { step, object, schema } = table;
  const { requests, warnings } = requestsOf(table, mapping, taken);
  const targets = await Promise.all(requests.map(({ target }) => resolveTarget(target, object, schema)));

  let bindings: Binding[] = [];
  const faults = [];
  for (const [index, request] of requests.entries()) {
    const { column, fromSteps } = request;
    const target = usable(targets[index], request, step);
    if (target instanceof ColumnFault) {
      if (!request.optional) faults.push({ column, fault: target });
      continue;
    }
    if (request.overridesColumns) bindings = bindings.filter(({ field }) => field !== target.field);
    const binding = { ...target, column, read: request.reader(target.field), ...(fromSteps && { fromSteps }) };
    const rival = bindings.find((other) => collide(other, binding));
    if (rival) faults.push({ column, fault: fault('fault.taken', [target.field.name, quoted(rival.column)]) });
    else bindings.push(binding);
  }
  if (faults.length > 0) throw columnsError(step, faults);
  return { bindings, warnings };
}

function requestsOf(
  { step, header, object }: Table,
  mapping: Mapping,
  taken: number[],
): { requests: Request[]; warnings: string[] } {
  const rules = mapping.columns.map((rule) => ({ ...rule, places: placesOf(header, rule.column) }));
  const isUsedOtherwise = (column: string): boolean =>
    [step.key ?? '', ...(step.lockOn ?? [])].some((name) => sameName(name, column));
  const requests: Request[] = [];
  const unlisted: string[] = [];

  header.forEach((column, place) => {
    const own = rules.filter(
      ({ places, targets }) => places.includes(place) || (targets.length === 0 && header[places[0]] === column),
    );
    for (const { places, targets, fromSteps } of own.filter((rule) => rule.places[0] === place)) {
      const name = places.map((each) => header[each]).join(', ');
      for (const target of targets.filter((each) => !namesId(each, object))) {
        requests.push({ column: name, target, fromSteps, reader: (field) => readerOf(places, field) });
      }
    }
    if (own.length > 0 || taken.includes(place) || namesId(column, object) || sameName(column, RESULT_ID)) return;
    if (step.mapping) unlisted.push(column);
    else
      requests.push({
        column,
        target: column,
        optional: isUsedOtherwise(column),
        reader: () => (cells) => cells[place],
      });
  });
  for (const { value, target, overridesColumns } of mapping.constants) {
    requests.push({ column: target, target, overridesColumns, reader: () => () => value });
  }

  const absent = rules
    .filter(({ places, targets }) => places.length === 0 && targets.length > 0)
    .map(({ column }) => column);
  const warnings = [];
  if (absent.length > 0) warnings.push(messages.getMessage('warning.absentColumns', [step.file, listed(absent)]));
  if (unlisted.length > 0)
    warnings.push(messages.getMessage('warning.unlisted', [step.file, step.mapping, listed(unlisted)]));
  return { requests, warnings };
}

/** Data Loader joins columns for a text field, and takes the first for any other. */
function readerOf(places: number[], field: Field): Binding['read'] {
  const [first] = places;
  if (places.length === 1 || !['string', 'textarea'].includes(field.type)) return (cells) => cells[first];
  return (cells) =>
    places
      .map((place) => cells[place])
      .filter((cell) => cell.trim() !== '')
      .join(', ');
}

const fault = (key: string, tokens: string[]): ColumnFault => new ColumnFault(messages.getMessage(key, tokens));

function usable(target: Target | ColumnFault, request: Request, step: Step): Target | ColumnFault {
  if (target instanceof ColumnFault) return target;
  const { field, lookup } = target;
  // An auto-number can be an upsert's key, though nobody may write it.
  const isKey = step.operation === 'upsert' && field.type !== 'id' && sameName(field.name, step.externalId ?? '');
  if (!isKey && !isWritable(field, step.operation)) {
    if (field.type === 'address' || field.type === 'location') return fault('fault.compound', [field.name]);
    return fault('fault.readOnly', [field.name, step.operation]);
  }
  if (request.fromSteps && (field.type !== 'reference' || lookup))
    return fault('fault.notALookup', [quoted(request.target)]);
  return target;
}

/** A lookup may have several columns, as long as each names the parent in another way. */
function collide(one: Binding, other: Binding): boolean {
  return (
    one.field === other.field &&
    one.lookup?.by === other.lookup?.by &&
    String(one.fromSteps) === String(other.fromSteps)
  );
}
