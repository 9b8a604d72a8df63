import type { Interfaces } from '@oclif/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { messages } from '../dataset/messages.js';
import { MASK_LEVELS } from '../model/masks.js';
import type { Migration } from '../model/plan.js';
import { DEFAULT_PLAN_FILE, readPlanFile } from '../plan/planFile.js';
import { migrationFlags, migrationFromFlags } from './migrationFlags.js';
import { planFromFlags } from './planFromFlags.js';

const about = (name: string): { summary: string; helpGroup: string; dependsOn: string[] } => ({
  summary: messages.getMessage(`flags.${name}.summary`),
  helpGroup: 'Dataset',
  dependsOn: ['output-dir'],
});

/** One of a migration's flags, with its meaning there. */
const shared = (
  name: 'root' | 'limit' | 'child' | 'files',
  dependsOn = ['output-dir'],
): Partial<ReturnType<typeof about>> => ({
  summary: migrationFlags[name].summary,
  helpGroup: 'Dataset',
  dependsOn,
});

const QUERY_FLAGS = [
  'all-rows',
  'result-format',
  'column-delimiter',
  'line-ending',
  'bom',
  'wait',
  'api',
  'chunk-size',
];

/** `export` describes a dataset with these. */
export const datasetFlags = {
  'output-dir': Flags.directory({ ...about('output-dir'), char: 'd', dependsOn: [], exclusive: QUERY_FLAGS }),
  plan: Flags.file({ ...about('plan'), char: 'p' }),
  root: Flags.string({ ...shared('root'), multiple: true }),
  where: Flags.string(about('where')),
  limit: Flags.integer({ ...shared('limit'), min: 1 }),
  child: Flags.string({ ...shared('child', ['root']), multiple: true }),
  mask: Flags.option({ ...about('mask'), options: MASK_LEVELS })(),
  files: Flags.boolean(shared('files')),
  force: Flags.boolean(about('force')),
};

export async function selectionFromFlags(
  flags: Partial<Interfaces.InferredFlags<typeof datasetFlags>>,
): Promise<Migration> {
  const { plan, root, where, limit, child, mask, files } = flags;
  const selection = { plan, root, where, limit, child, mask, files };
  if (root) return (await planFromFlags(selection)).migration as Migration;
  const { migration } = await readPlanFile(plan ?? DEFAULT_PLAN_FILE);
  if (!migration) throw messages.createError('error.notAMigration', [plan ?? DEFAULT_PLAN_FILE], [], 2);
  return migrationFromFlags(selection, migration);
}
