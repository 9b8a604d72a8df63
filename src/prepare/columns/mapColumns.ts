import type { Step } from '../../plan/schema.js';
import { fieldNamed, type OrgSchema } from '../../salesforce/describe.js';
import type { Binding } from './binding.js';

export async function mapColumns(
  step: Step,
  header: string[],
  schema: OrgSchema,
): Promise<{ bindings: Binding[]; warnings: string[] }> {
  const object = await schema.describe(step.object);
  const bindings = header.map((column, index): Binding => {
    const field = fieldNamed(object, column);
    if (!field) throw new Error(`${object.name} has no field ${column}.`);
    return { field, column, read: (cells) => cells[index] };
  });
  return { bindings, warnings: [] };
}
