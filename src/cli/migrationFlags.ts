import type { Interfaces } from '@oclif/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { messages, selectionMessages } from '../migration/messages.js';
import { MASK_LEVELS } from '../model/masks.js';
import { rootsOf, withRoots } from '../model/migration.js';
import type { Migration } from '../model/plan.js';
import { type LoadFlags, safetySettings, stepSettings, tuningSettings } from './loadFlags.js';
import { orgWithoutDefault } from './runFlags.js';

const about = (name: string, from = messages): { summary: string; helpGroup: string } => ({
  summary: from.getMessage(`flags.${name}.summary`),
  helpGroup: 'Migration',
});

const dependsOn = ['source-org'];

/** `plan` and `run` describe a migration with these. */
export const migrationFlags = {
  'source-org': orgWithoutDefault({ ...about('source-org'), char: undefined, exclusive: ['file'] }),
  root: Flags.string({ ...about('root', selectionMessages), dependsOn, multiple: true }),
  limit: Flags.integer({ ...about('limit'), dependsOn, min: 1 }),
  child: Flags.string({ ...about('child'), dependsOn: ['root'], multiple: true }),
  mask: Flags.option({ ...about('mask', selectionMessages), dependsOn, options: MASK_LEVELS })(),
  files: Flags.boolean({ ...about('files', selectionMessages), dependsOn }),
};

export type MigrationFlags = Partial<Interfaces.InferredFlags<typeof migrationFlags>> & LoadFlags;

/** The migration that --root starts, or else the plan file's, with what the other flags say about it. */
export function migrationFromFlags(flags: MigrationFlags, planned?: Migration): Migration {
  const { root, child, where, limit, mask, files, 'fallback-owner': fallbackOwner } = flags;
  const migration = root ? startedBy(root, child) : planned;
  if (!migration) throw messages.createError('error.notAMigration', [], [], 2);

  const { lockOn, ...tuning } = tuningSettings(flags);
  const safety = safetySettings(flags);
  const taken = ['where', 'fallbackOwner', 'skipUnchanged', ...Object.keys({ ...tuning, ...safety })];
  if (lockOn || Object.keys(stepSettings(flags)).some((setting) => !taken.includes(setting)))
    throw messages.createError('error.fileFlags', [], [], 2);
  // A condition fits one object, and a limit would cut the reference data that further roots are for.
  const [first, ...others] = rootsOf(migration);
  return {
    ...withRoots(migration, [{ ...first, ...(where && { where }), ...(limit && { limit }) }, ...others]),
    ...safety,
    ...(files && { files }),
    ...(mask && { mask, maskEmails: undefined }),
    ...(fallbackOwner && { fallbackOwner }),
    ...(Object.keys(tuning).length > 0 && { tuning: { ...migration.tuning, ...tuning } }),
  };
}

const startedBy = (roots: string[], children: string[] = []): Migration => ({
  ...(roots.length > 1 ? { roots: roots.map((object) => ({ object })) } : { root: { object: roots[0] } }),
  children: childrenOf(children),
});

const childrenOf = (names: string[]): Migration['children'] =>
  names.map((name) => {
    const [object, ...lookup] = name.split('.');
    return { object, ...(lookup.length > 0 && { via: [lookup.join('.')] }) };
  });
