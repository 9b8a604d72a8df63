import type { StepRows } from '../rows/stepRows.js';
import { sameName } from '../salesforce/describe.js';

/** `fields` are written as Contact.Email. */
export function markMasked(steps: StepRows[], fields: string[]): void {
  for (const { object, columns } of steps)
    for (const column of columns)
      column.isMasked = fields.some((name) => sameName(name, `${object.name}.${column.field.name}`));
}
