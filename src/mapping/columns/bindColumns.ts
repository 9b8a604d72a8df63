import { isDelete, type Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { type ObjectDescribe, type OrgSchema, sameName } from '../../salesforce/describe.js';
import { RESULT_ID } from '../../source/csvFile.js';
import { openLookup } from '../shaping/objectFrom.js';
import { Shaping } from '../shaping/shaping.js';
import { ColumnFault, columnsError, fault, listed } from './columnFaults.js';
import { messages } from './columnMessages.js';
import { readOnlyColumns } from './exportedColumns.js';
import { namesId } from './idColumn.js';
import type { Fill, Layout } from './layout.js';
import { type Mapping, placedRules } from './mapping.js';
import { isWritable, matchColumn } from './matchColumn.js';
import { isMatchedOn } from './matchOn.js';
import { resolveTarget, type Target } from './resolveTarget.js';

export type Table = { step: Step; header: string[]; object: ObjectDescribe; schema: OrgSchema };

export type Origin = Pick<Layout, 'isExport' | 'isLegacy' | 'clock'>;

/** Of those that would fill one field, the higher wins. An input is a column that a formula or the filter reads. */
const Rank = { input: 0, column: 1, formula: 2, sdlConstant: 3, constant: 4 };

/** Values that ask to go into the field named `target`. */
type Request = Omit<Fill, 'field' | 'lookup' | 'objectFrom'> & {
  target: string;
  rank: number;
  objectColumn?: string;
  /** No mapping names the column. */
  isImplied?: boolean;
  /** The column has another use, so it need not match a field. */
  optional?: boolean;
};

/** Fills every field but the record's own Id. The columns at `taken` are loaded only where the mapping says so. */
export async function fillsOf(
  table: Table,
  mapping: Mapping,
  taken: number[],
  { isExport = false, isLegacy = false }: Origin,
): Promise<{ fills: Fill[]; warnings: string[]; notes: string[] }> {
  const { step, object, schema } = table;
  const { requests, warnings } = requestsOf(table, mapping, taken, isLegacy, (await Shaping.of(table))?.inputs());
  const resolved = await Promise.all(
    requests.map(async (request) => ({
      request,
      column: request.column,
      target: request.objectColumn
        ? openLookup(table, request.target, request.objectColumn)
        : await resolveTarget(request.target, object, schema),
    })),
  );
  const implied = resolved.filter(
    ({ request, target }) =>
      request.isImplied && !request.optional && (target instanceof ColumnFault || !isMatchedOn(target.field, step)),
  );
  const readOnly = step.operation === 'update' && !isLegacy ? readOnlyColumns(implied, object, isExport) : [];
  // Where nothing else would be written, those columns are what the user meant to load.
  const leftOut = new Set(readOnly.length < resolved.length || isExport ? readOnly : []);

  let fills: Fill[] = [];
  const faults = [];
  const ranks = new Map<Fill, number>();
  const rankOf = (fill: Fill): number => ranks.get(fill) as number;
  // An input may be one of a lookup's several columns.
  const outranks = (one: Fill, other: Fill): boolean =>
    one.field === other.field && rankOf(one) > rankOf(other) && (rankOf(one) > Rank.column || collide(one, other));
  for (const { request, column, target: found } of resolved.filter((each) => !leftOut.has(each))) {
    const target = usable(found, request, step);
    const isConstant = request.constant !== undefined;
    if (target instanceof ColumnFault) {
      if (!request.optional) faults.push({ column, isConstant, fault: target });
      continue;
    }
    const fill = fillOf(request, target, isLegacy);
    ranks.set(fill, request.rank);
    if (fills.some((other) => outranks(other, fill))) continue;
    fills = fills.filter((other) => !outranks(fill, other));
    const rival = fills.find((other) => collide(other, fill));
    if (rival) faults.push({ column, isConstant, fault: fault('fault.taken', [fill.field, quoted(rival.column)]) });
    else fills.push(fill);
  }
  if (faults.length > 0) throw columnsError(step, faults);
  const names = listed([...leftOut].map(({ column }) => column));
  return { fills, warnings, notes: names ? [messages.getMessage('note.readOnly', [step.file, names])] : [] };
}

function fillOf(
  { column, places, constant, fromSteps, isFormula }: Request,
  { field, lookup, objectFrom }: Target & Pick<Fill, 'objectFrom'>,
  isLegacy: boolean,
): Fill {
  const parent = lookup && { object: lookup.object.name, by: lookup.by.name, orQueue: lookup.orQueue && !isLegacy };
  return { column, field: field.name, places, constant, lookup: parent, fromSteps, isFormula, objectFrom };
}

function requestsOf(
  { step, header, object }: Table,
  mapping: Mapping,
  taken: number[],
  isLegacy: boolean,
  shapingInputs: number[] = [],
): { requests: Request[]; warnings: string[] } {
  const rules = placedRules(mapping, header);
  const startingAt = Map.groupBy(rules, ({ places }) => places[0]);
  const mapped = new Set([...taken, ...rules.flatMap(({ places }) => places)]);
  const skipped = new Set(rules.filter(({ targets }) => targets.length === 0).map(({ places }) => header[places[0]]));
  const isUsedOtherwise = (column: string): boolean =>
    [step.key ?? '', ...(step.lockOn ?? [])].some((name) => sameName(name, column));
  const requests: Request[] = [];
  const unlisted: string[] = [];

  header.forEach((column, place) => {
    for (const { places, targets, fromSteps, objectFrom } of startingAt.get(place) ?? []) {
      const name = places.map((each) => header[each]).join(', ');
      for (const target of targets.filter((each) => !namesId(each, object)))
        requests.push({ column: name, target, fromSteps, places, objectColumn: objectFrom, rank: Rank.column });
    }
    if (mapped.has(place) || skipped.has(column) || namesId(column, object) || sameName(column, RESULT_ID)) return;
    const isInput = shapingInputs.includes(place);
    const optional = isUsedOtherwise(column) || isInput;
    // 0.1.0 matched no name across namespaces, so it loaded no such column.
    const wasUnmatched = isLegacy && optional && matchColumn(column, object, false).length === 0;
    if (step.mapping && !isInput) unlisted.push(column);
    if (!step.mapping && !wasUnmatched)
      requests.push({
        column,
        target: column,
        places: [place],
        isImplied: true,
        optional,
        rank: isInput ? Rank.input : Rank.column,
      });
  });
  for (const target of Object.keys(step.formulas ?? {}))
    requests.push({ column: target, target, places: [], isFormula: true, rank: Rank.formula });
  for (const { value, target, isFromSdl } of mapping.constants) {
    requests.push({
      column: target,
      target,
      places: [],
      constant: value,
      rank: isFromSdl ? Rank.sdlConstant : Rank.constant,
    });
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

/** The target, if the step can write it in the way that is asked. */
export function usable(
  target: Target | ColumnFault,
  request: Pick<Request, 'target' | 'fromSteps' | 'isFormula'>,
  step: Step,
): Target | ColumnFault {
  if (target instanceof ColumnFault) return target;
  const { field, lookup } = target;
  if (request.isFormula && isDelete(step.operation) && !isMatchedOn(field, step))
    return fault('fault.readOnly', [field.name, step.operation]);
  // An auto-number can be an upsert's key, though nobody may write it.
  const isKey = step.operation === 'upsert' && field.type !== 'id' && sameName(field.name, step.externalId ?? '');
  if (!isKey && !isMatchedOn(field, step) && !isWritable(field, step.operation)) {
    if (field.type === 'address' || field.type === 'location') return fault('fault.compound', [field.name]);
    return fault('fault.readOnly', [field.name, step.operation]);
  }
  if (request.fromSteps && (field.type !== 'reference' || lookup))
    return fault('fault.notALookup', [quoted(request.target)]);
  return target;
}

/** A lookup may have several columns, as long as each names the parent in another way. */
const collide = (one: Fill, other: Fill): boolean =>
  one.field === other.field &&
  one.lookup?.object === other.lookup?.object &&
  one.lookup?.by === other.lookup?.by &&
  String(one.fromSteps) === String(other.fromSteps);
