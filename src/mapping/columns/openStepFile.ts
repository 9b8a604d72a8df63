import { isDelete, type Step } from '../../model/plan.js';
import type { OrgSchema } from '../../salesforce/describe.js';
import { type DataFile, openFile } from '../../source/openFile.js';
import { RESULT_ID } from '../../source/resultColumns.js';
import { goesById } from './idColumn.js';
import { columnIndex, statedMapping } from './mapping.js';
import { matchColumn } from './matchColumn.js';

/** Opens a step's file, with all that the step and its object tell about the header. */
export async function openStepFile(
  step: Step,
  path: string,
  schema: OrgSchema,
  keepResultId?: boolean,
): Promise<DataFile> {
  const [object, mapping] = await Promise.all([schema.describe(step.object), statedMapping(step)]);
  const named = [...mapping.columns.map(({ column }) => column), step.idColumn ?? [], step.key ?? []].flat();
  return openFile(path, {
    ...step,
    onlyCreated: isDelete(step.operation),
    isColumnName: (text) => columnIndex(named, text) >= 0 || matchColumn(text, object).length > 0,
    keepResultId: keepResultId ?? (goesById(step) || columnIndex(named, RESULT_ID) >= 0),
  });
}
