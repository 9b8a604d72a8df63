import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Messages } from '@salesforce/core';
import { z } from 'zod';
import { type ColumnDetails, type Plan, planSchema, type Step, stepSchema, type WrittenStep } from '../model/plan.js';
import { quoted } from '../model/quoted.js';
import { printable } from '../model/text.js';
import { checkWhereStep } from './whereStep.js';
import { writtenText } from './writtenText.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'planFile');

export const DEFAULT_PLAN_FILE = 'bulkload.json';
export const NOT_IN_FILE_NAMES = /[<>:"/\\|?*\p{Cc}]/u;
/** A file's name has 255 bytes, and the rest is for the ending of a result file while it is written. */
const MOST_NAME_BYTES = 220;
const MOST_SHOWN = 20;

/** A step with a `todo` may still lack what the schema requires. */
const todosSchema = z.object({ steps: z.array(z.object({ todo: stepSchema.shape.todo })) });

/** A folder stands for the plan in it. */
export async function readPlanFile(given: string): Promise<Plan> {
  let path = given;
  let json: unknown;
  try {
    if (statSync(given).isDirectory()) path = join(given, DEFAULT_PLAN_FILE);
    json = JSON.parse(writtenText(await readFile(path)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') throw messages.createError('error.noPlan', [path]);
    throw messages.createError('error.unreadablePlan', [path, printable((error as Error).message)]);
  }
  const { steps, migration, dataset } = parsePlan(json, path);
  if (!steps) return { steps: [], migration };
  return { ...completePlan(steps, dirname(path)), ...(dataset ? { dataset } : { file: resolve(path) }) };
}

/** `path` names the plan in errors. */
export function parsePlan(json: unknown, path: string): z.output<typeof planSchema> {
  const todos = todosSchema
    .safeParse(json)
    .data?.steps.flatMap(({ todo = [] }, index) => todo.map((text) => `steps[${index}]: ${text}`));
  if (todos?.length) throw messages.createError('error.unfinishedPlan', [path, listed(todos)]);
  const { data, error } = planSchema.safeParse(json);
  if (error) throw messages.createError('error.invalidPlan', [path, listed(mistakesIn(error.issues))]);
  return data;
}

/** Of a key that takes several forms, the mistakes are those of the form that was meant: the one whose type fits. */
function mistakesIn(issues: z.core.$ZodIssue[], within: PropertyKey[] = []): string[] {
  return issues.flatMap((issue) => {
    const path = [...within, ...issue.path];
    const forms = issue.code === 'invalid_union' ? issue.errors : [];
    const meant = forms.filter((form) => !form.some((each) => each.code === 'invalid_type' && each.path.length === 0));
    return meant.length === 1 ? mistakesIn(meant[0], path) : `${pathText(path)}: ${issue.message}`;
  });
}

const listed = (lines: string[]): string =>
  [
    ...lines.slice(0, MOST_SHOWN),
    ...(lines.length > MOST_SHOWN ? [messages.getMessage('info.more', [lines.length - MOST_SHOWN])] : []),
  ]
    .map((line) => `  ${printable(line)}`)
    .join('\n');

const pathText = (path: PropertyKey[]): string =>
  path
    .map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`))
    .join('')
    .slice(1) || '(top)';

function defaultOperation({ externalId, matchOn, where }: WrittenStep): Step['operation'] {
  if (where !== undefined) return 'update';
  return (externalId ?? matchOn) ? 'upsert' : 'insert';
}

type Columns = NonNullable<Step['columns']>;

export const hasDetails = (target: Columns[string]): target is ColumnDetails =>
  typeof target === 'object' && target !== null && !Array.isArray(target);

const withTablePaths = (columns: Columns, pathOf: (path: string) => string): Columns =>
  Object.fromEntries(
    Object.entries(columns).map(([column, target]) => [
      column,
      hasDetails(target) && typeof target.values === 'string' ? { ...target, values: pathOf(target.values) } : target,
    ]),
  );

/** Makes each empty value clear its field. */
export const clearingEmpties = (constants: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(constants).map(([field, value]) => [field, value.trim() ? value : '#N/A']));

export const stepWithDefaults = (draft: WrittenStep, folder: string): Step => ({
  ...draft,
  name: draft.name ?? draft.object,
  operation: draft.operation ?? defaultOperation(draft),
  file: draft.file ? resolve(folder, draft.file) : (draft.name ?? draft.object),
  columns: draft.columns && withTablePaths(draft.columns, (path) => resolve(folder, path)),
  // Beside a file, an empty constant is a blank cell, as in the plans of 0.1.0.
  constants: draft.where ? draft.constants && clearingEmpties(draft.constants) : draft.constants,
  mapping: draft.mapping && resolve(folder, draft.mapping),
});

/** Fills in the defaults, makes paths absolute, and checks what no single value can show. */
export function completePlan(drafts: WrittenStep[], folder: string): Plan {
  const unclear = drafts.findIndex(({ file, where }) => !file === (where === undefined));
  if (unclear >= 0) throw messages.createError('error.fileOrWhere', [`steps[${unclear}]`]);
  const steps = drafts.map((draft) => stepWithDefaults(draft, folder));
  steps.forEach((step, index) => checkStep(step, `steps[${index}]`, steps));
  return { steps };
}

function checkStep(step: Step, path: string, steps: Step[]): void {
  // Result files are named after steps, and some file systems ignore case.
  if (steps.find(({ name }) => name.toLowerCase() === step.name.toLowerCase()) !== step) {
    throw messages.createError('error.repeatedStepName', [path, quoted(step.name)]);
  }
  if (NOT_IN_FILE_NAMES.test(step.name)) throw messages.createError('error.badStepName', [path, quoted(step.name)]);
  const bytes = Buffer.byteLength(step.name);
  if (bytes > MOST_NAME_BYTES) throw messages.createError('error.longStepName', [path, bytes, MOST_NAME_BYTES]);
  if (step.where !== undefined) checkWhereStep(step, step.where);
  if (step.matchOn && (step.operation === 'insert' || (step.externalId ?? step.idColumn)))
    throw messages.createError('error.matchOn', [path]);
  if (!step.matchOn && (step.operation === 'upsert') !== (step.externalId !== undefined))
    throw messages.createError('error.upsertKey', [path]);
  for (const [column, target] of Object.entries(step.columns ?? {})) {
    if (!hasDetails(target)) continue;
    for (const from of [target.from ?? []].flat()) {
      if (!steps.find(({ name }) => name === from)?.key)
        throw messages.createError('error.noKeyedStep', [`${path}.columns.${printable(column)}.from`, quoted(from)]);
    }
  }
}
