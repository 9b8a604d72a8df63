import { shortId } from '../../model/ids.js';
import { isDelete, type Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { type Field, nearestNames, type ObjectDescribe, sameName } from '../../salesforce/describe.js';
import { RESULT_ID } from '../../source/csvFile.js';
import { isNullWord } from '../values/suspects.js';
import type { Binding } from './binding.js';
import { columnsError, didYouMean, fault, listed } from './columnFaults.js';
import { messages } from './columnMessages.js';
import { columnIndex, type Mapping } from './mapping.js';
import { matchFields } from './matchColumn.js';

/** The step finds its records by Id. */
export const goesById = (step: Step): boolean =>
  !step.matchOn &&
  (step.operation === 'update' ||
    step.operation === 'undelete' ||
    isDelete(step.operation) ||
    (step.operation === 'upsert' && sameName(step.externalId ?? '', 'Id')));

export const namesId = (name: string, object: ObjectDescribe): boolean =>
  matchFields(name, object).some((field) => field.type === 'id');

/** The places of the columns that may hold the records' own Ids: the one that the step names, or those that look it. */
export function idPlaces(step: Step, header: string[], object: ObjectDescribe, mapping: Mapping): number[] {
  const linked = mapping.columns.find(
    ({ targets, fromSteps }) => fromSteps && targets.some((each) => namesId(each, object)),
  );
  if (linked) throw columnsError(step, [{ column: linked.column, fault: fault('fault.notALookup', [quoted('Id')]) }]);
  if (step.idColumn) {
    const place = columnIndex(header, step.idColumn);
    if (place >= 0) return [place];
    throw messages.createError('error.noSuchIdColumn', [
      step.file,
      quoted(step.idColumn),
      didYouMean(nearestNames(step.idColumn, header).map(quoted)),
    ]);
  }
  const rules = new Map(mapping.columns.map((rule) => [columnIndex(header, rule.column), rule]));
  const places = [...header.keys()];
  const mapped = places.filter((place) => rules.get(place)?.targets.some((target) => namesId(target, object)));
  if (mapped.length > 0) return mapped;
  return places.filter(
    (place) => !rules.has(place) && (namesId(header[place], object) || sameName(header[place], RESULT_ID)),
  );
}

const severalIds = (step: Step, header: string[], places: number[]): Error =>
  messages.createError('error.severalIdColumns', [step.file, listed(places.map((place) => header[place]))]);

/** There must be one Id column, beside which a result file may have its sf__Id. */
export function refuseUnclearIds(step: Step, header: string[], places: number[]): void {
  if (places.length === 0)
    throw messages.createError('error.noIdColumn', [step.file, step.operation, listed(header.slice(0, 20))]);
  if (places.filter((place) => !sameName(header[place], RESULT_ID)).length > 1) throw severalIds(step, header, places);
}

export function idBinding(
  step: Step,
  header: string[],
  field: Field,
  places: number[],
  readerAt: (place: number) => Binding['read'],
): Binding {
  if (places.length === 1) return { field, column: header[places[0]], read: readerAt(places[0]) };

  // The result file of an update has its Id column and sf__Id, which agree. That of a migration has two different Ids.
  const [own, result] = sameName(header[places[0]], RESULT_ID) ? places.toReversed() : places;
  const readOwn = readerAt(own);
  const read = (cells: string[]): string => readOwn(cells).trim() || cells[result];
  return {
    field,
    column: header[own],
    read,
    guard(cells) {
      if (cells[result] !== '' && shortId(read(cells)) !== shortId(cells[result]))
        throw severalIds(step, header, places);
    },
  };
}

/** An Id column may stay in a file that is not loaded by Id, as long as it is empty. */
export function refuseIds(
  step: Step,
  header: string[],
  places: number[],
  readers: Array<Binding['read']>,
): Binding['guard'] {
  const isFilled = (text: string): boolean => text !== '' && !isNullWord(text);
  return (cells, line) => {
    const place = places.find((_, index) => isFilled(readers[index](cells).trim()));
    if (place === undefined) return;
    const column = quoted(header[place]);
    const cell = [step.file, line, column, quoted(cells[place])];
    if (step.matchOn && step.operation === 'update')
      throw messages.createError('error.idsBesideMatch', [...cell, step.matchOn.join(', ')], [column, column]);
    throw messages.createError('error.unexpectedIds', [...cell, step.operation], [column, column]);
  };
}
