import type { Column, StepRows } from '../rows/stepRows.js';
import { sameName } from '../salesforce/describe.js';

type MaskedColumn = Column & { isMasked?: boolean };

/** The column has stand-ins, so what the org holds in its field may be a real value, which nothing may show. */
export const isMasked = (column: MaskedColumn): boolean => column.isMasked === true;

/** `fields` are written as Contact.Email. */
export function markMasked(steps: StepRows[], fields: string[]): void {
  for (const { object, columns } of steps)
    for (const column of columns as MaskedColumn[])
      column.isMasked = fields.some((name) => sameName(name, `${object.name}.${column.field.name}`));
}
