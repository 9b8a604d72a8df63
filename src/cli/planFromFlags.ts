import { existsSync } from 'node:fs';
import type { Load } from '../index.js';
import { messages as migrationMessages } from '../migration/messages.js';
import type { Plan, Step, StepDraft } from '../model/plan.js';
import { completePlan, DEFAULT_PLAN_FILE, readPlanFile } from '../plan/planFile.js';
import { stepSettings } from './loadFlags.js';
import { type MigrationFlags, migrationFromFlags } from './migrationFlags.js';
import { connectionOf, messages } from './runFlags.js';
import { withStandardInput } from './standardInput.js';

/** Beside a plan these would change what its steps are. */
const ONE_STEP_FLAGS = ['sobject', 'operation', 'hard-delete', 'assignment-rule'] as const;

export async function loadFromFlags(
  flags: MigrationFlags & { 'api-version'?: string },
  options?: { isDraft: boolean },
): Promise<Load> {
  const plan = await planFromFlags(flags, options);
  if (plan.migration && !flags['source-org']) throw migrationMessages.createError('error.noSource', [], [], 2);
  return { ...plan, source: connectionOf(flags['source-org'], flags['api-version']) };
}

export const planFromFlags = async (
  flags: MigrationFlags,
  options?: { isDraft: boolean },
): Promise<Plan & { expectedColumns?: string[] }> => ({
  ...(await describedPlan(flags, options)),
  expectedColumns: flags['skip-column'],
});

/** A load given by flags is a plan of one step. Beside a plan file, the flags replace its settings in every step. */
async function describedPlan(flags: MigrationFlags, { isDraft = false } = {}): Promise<Plan> {
  const settings = stepSettings(flags);
  if (flags.root && flags.plan) throw migrationMessages.createError('error.rootOrPlan', [], [], 2);
  if (flags.root && !isDraft && (await mayHoldMigration(DEFAULT_PLAN_FILE)))
    throw migrationMessages.createError(
      'error.planBeside',
      [DEFAULT_PLAN_FILE],
      [DEFAULT_PLAN_FILE, DEFAULT_PLAN_FILE],
      2,
    );
  if (flags.root) return { steps: [], migration: migrationFromFlags(flags) };
  if (flags.where !== undefined && !flags['source-org']) {
    if (!flags.sobject || flags.plan) throw messages.createError('error.whereNeedsObject', [], [], 2);
    try {
      return completePlan([{ ...settings, object: flags.sobject }], process.cwd());
    } catch (error) {
      throw Object.assign(error as Error, { exitCode: 2 });
    }
  }
  if (!flags.file) {
    const lone = ONE_STEP_FLAGS.find((name) => flags[name]);
    if (lone) throw messages.createError('error.needsRows', [lone], [], 2);
    const plan = await readPlanFile(flags.plan ?? DEFAULT_PLAN_FILE);
    if (plan.migration || flags['source-org']) return { ...plan, migration: migrationFromFlags(flags, plan.migration) };
    return { ...plan, steps: plan.steps.map((step) => withSettings(step, settings)) };
  }
  if (flags.plan) throw messages.createError('error.fileOrPlan', [], [], 2);
  if (flags.file.length > 1 || !flags.sobject) throw messages.createError('error.oneFile', [], [], 2);
  const [file] = await withStandardInput(flags.file);
  return completePlan([{ ...settings, object: flags.sobject, file }], process.cwd());
}

/** The flags' columns and constants join the step's own. */
const withSettings = (step: Step, { columns, constants, ...settings }: Partial<StepDraft>): Step => ({
  ...step,
  ...settings,
  columns: overlaid(step.columns, columns),
  constants: overlaid(step.constants, constants),
});

function overlaid<T>(own?: Record<string, T>, given?: Record<string, T>): Record<string, T> | undefined {
  if (!own || !given) return own ?? given;
  const replaced = new Set(Object.keys(given).map((name) => name.toLowerCase()));
  return { ...Object.fromEntries(Object.entries(own).filter(([name]) => !replaced.has(name.toLowerCase()))), ...given };
}

/** Such a plan may blank fields that the flags would copy. One that cannot be read may too. */
const mayHoldMigration = async (path: string): Promise<boolean> =>
  existsSync(path) &&
  readPlanFile(path).then(
    ({ migration }) => migration !== undefined,
    () => true,
  );
