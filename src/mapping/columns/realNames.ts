import type { StepDraft } from '../../model/plan.js';
import type { OrgSchema } from '../../salesforce/describe.js';
import { differsByNamespace, namedLike } from '../../salesforce/namespaces.js';

/** Gives the step the org's own names for its object and external Id, where they differ by a namespace. */
export async function useRealNames(step: Pick<StepDraft, 'object' | 'externalId'>, schema: OrgSchema): Promise<void> {
  const object = await schema.describe(step.object);
  if (differsByNamespace(object.name, step.object)) step.object = object.name;
  if (!step.externalId) return;
  const keys = namedLike(step.externalId, object.fields, ({ name }) => name);
  if (keys.length === 1 && differsByNamespace(keys[0].name, step.externalId)) step.externalId = keys[0].name;
}
