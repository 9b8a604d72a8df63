import { openStepFile } from '../../mapping/columns/openStepFile.js';
import { type OrgSchema, sameName } from '../../salesforce/describe.js';
import { RESULT_ID } from '../../source/csvFile.js';
import type { StoredStep } from '../../store/storedSteps.js';
import { messages } from '../messages.js';
import type { Corrections } from './correction.js';
import { refuseNamedRun } from './origin.js';

/** `earlier` are those of the step's other file. */
export async function readCorrections(
  { store, step, stored: { header } }: StoredStep,
  path: string,
  schema: OrgSchema,
  earlier: Corrections,
): Promise<Corrections> {
  // The run's own header has no sf__Id unless its first file had.
  const file = await openStepFile(step, path, schema, header.includes(RESULT_ID));
  if (!file.resultColumns.some((name) => sameName(name, 'sf__Line')))
    throw messages.createError('error.noLineColumn', [path]);
  const places = header.map((name, column) =>
    file.header[column] === name ? column : file.header.findIndex((each) => sameName(each, name)),
  );

  const corrections: Corrections = new Map();
  await file.read((cells, line, result) => {
    if (result) refuseNamedRun(store, path, result);
    if (result?.line === undefined || corrections.has(result.line) || earlier.has(result.line))
      throw messages.createError('error.badLineCell', [path, line]);
    corrections.set(result.line, {
      cells: places.map((place) => cells[place]),
      edits: [],
      result,
      isTyped: file.format === 'xlsx',
    });
  });

  // Only now, since another run's file is better refused as that.
  const differing = [
    ...header.filter((_, column) => places[column] < 0),
    ...file.header.filter((_, place) => !places.includes(place)),
  ];
  if (differing.length > 0) throw messages.createError('error.otherColumns', [path, differing.join(', ')]);
  return corrections;
}
