import type { Interfaces } from '@oclif/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { messages } from '../migration/messages.js';
import type { Migration } from '../model/plan.js';
import { type LoadFlags, safetySettings, stepSettings, tuningSettings } from './loadFlags.js';
import { orgWithoutDefault } from './runFlags.js';

const about = (name: string): { summary: string; helpGroup: string } => ({
  summary: messages.getMessage(`flags.${name}.summary`),
  helpGroup: 'Migration',
});

const dependsOn = ['source-org'];

/** `plan` and `run` describe a migration with these. */
export const migrationFlags = {
  'source-org': orgWithoutDefault({ ...about('source-org'), char: undefined, exclusive: ['file'] }),
  root: Flags.string({ ...about('root'), dependsOn }),
  limit: Flags.integer({ ...about('limit'), dependsOn, min: 1 }),
  child: Flags.string({ ...about('child'), dependsOn: ['root'], multiple: true }),
};

export type MigrationFlags = Partial<Interfaces.InferredFlags<typeof migrationFlags>> & LoadFlags;

/** The migration that --root starts, or else the plan file's, with what the other flags say about it. */
export function migrationFromFlags(flags: MigrationFlags, planned?: Migration): Migration {
  const { root, child, where, limit, 'fallback-owner': fallbackOwner } = flags;
  const migration = root ? { root: { object: root }, children: childrenOf(child ?? []) } : planned;
  if (!migration) throw messages.createError('error.notAMigration', [], [], 2);

  const { lockOn, ...tuning } = tuningSettings(flags);
  const safety = safetySettings(flags);
  const taken = ['where', 'fallbackOwner', 'skipUnchanged', ...Object.keys({ ...tuning, ...safety })];
  if (lockOn || Object.keys(stepSettings(flags)).some((setting) => !taken.includes(setting)))
    throw messages.createError('error.fileFlags', [], [], 2);
  return {
    ...migration,
    ...safety,
    root: { ...migration.root, ...(where && { where }), ...(limit && { limit }) },
    ...(fallbackOwner && { fallbackOwner }),
    ...(Object.keys(tuning).length > 0 && { tuning: { ...migration.tuning, ...tuning } }),
  };
}

const childrenOf = (names: string[]): Migration['children'] =>
  names.map((name) => {
    const [object, ...lookup] = name.split('.');
    return { object, ...(lookup.length > 0 && { via: [lookup.join('.')] }) };
  });
