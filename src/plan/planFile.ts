import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { Messages } from '@salesforce/core';
import { type Plan, planSchema, type Step, type StepDraft } from '../model/plan.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'planFile');

export const DEFAULT_PLAN_FILE = 'bulkload.json';

export async function readPlanFile(path: string): Promise<Plan> {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') throw messages.createError('error.noPlan', [path]);
    throw messages.createError('error.unreadablePlan', [path, (error as Error).message]);
  }
  const { data, error } = planSchema.safeParse(json);
  if (error) {
    const mistakes = error.issues.map((issue) => `  ${pathText(issue.path)}: ${issue.message}`);
    throw messages.createError('error.invalidPlan', [path, mistakes.join('\n')]);
  }
  return data.steps ? completePlan(data.steps, dirname(path)) : { steps: [], migration: data.migration };
}

const pathText = (path: PropertyKey[]): string =>
  path
    .map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`))
    .join('')
    .slice(1) || '(top)';

/** Fills in the defaults, makes paths absolute, and checks what no single value can show. */
export function completePlan(drafts: StepDraft[], folder: string): Plan {
  const steps = drafts.map((draft): Step => ({
    ...draft,
    name: draft.name ?? draft.object,
    operation: draft.operation ?? (draft.externalId ? 'upsert' : 'insert'),
    file: resolve(folder, draft.file),
    mapping: draft.mapping && resolve(folder, draft.mapping),
  }));
  steps.forEach((step, index) => checkStep(step, `steps[${index}]`, steps));
  return { steps };
}

function checkStep(step: Step, path: string, steps: Step[]): void {
  // Result files are named after steps, and some file systems ignore case.
  if (steps.find(({ name }) => name.toLowerCase() === step.name.toLowerCase()) !== step) {
    throw messages.createError('error.repeatedStepName', [path, step.name]);
  }
  if (/[<>:"/\\|?*\p{Cc}]/u.test(step.name)) throw messages.createError('error.badStepName', [path, step.name]);
  if ((step.operation === 'upsert') !== (step.externalId !== undefined))
    throw messages.createError('error.upsertKey', [path]);
  for (const [column, target] of Object.entries(step.columns ?? {})) {
    if (typeof target !== 'object' || target === null || Array.isArray(target)) continue;
    for (const from of [target.from].flat()) {
      if (!steps.find(({ name }) => name === from)?.key)
        throw messages.createError('error.noKeyedStep', [`${path}.columns.${column}.from`, from]);
    }
  }
}
