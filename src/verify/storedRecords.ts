import { join } from 'node:path';
import { messages } from '../diff/messages.js';
import { unlessRefused } from '../model/errors.js';
import { CurrentValues, type CurrentRequest } from '../rows/current/currentValues.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed } from '../salesforce/describe.js';
import { removeFolder, scratchFolder } from '../store/folders.js';

/** Reads a step's records by Id or by another field, for as long as `use` runs. */
export async function withRecords<T>(
  org: ConnectedOrg,
  { object, step }: StepRows,
  { by, ...request }: Pick<CurrentRequest, 'fields' | 'count' | 'keys'> & { by?: Field },
  use: (current: CurrentValues) => T | Promise<T>,
): Promise<T> {
  const id = fieldNamed(object, 'Id') as Field;
  const folder = scratchFolder();
  let current: CurrentValues | undefined;
  try {
    current = await unlessRefused(
      CurrentValues.read(org, { ...request, object, by: [by ?? id], path: join(folder, 'values') }),
    );
    if (!current) throw messages.createError('error.unreadable', [object.name, step.name]);
    return await use(current);
  } finally {
    current?.dispose();
    removeFolder(folder);
  }
}
