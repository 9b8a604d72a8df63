import type { Interfaces } from '@oclif/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { APIS, DATE_FORMATS, DECIMAL_SEPARATORS, DELIMITERS } from '../model/choices.js';
import type { StepDraft } from '../model/plan.js';
import { quoted } from '../model/quoted.js';
import { clearingEmpties } from '../plan/planFile.js';
import { maxFailuresFlag, messages } from './runFlags.js';

const about = (name: string, helpGroup: string): { summary: string; helpGroup: string } => ({
  summary: messages.getMessage(`flags.${name}.summary`),
  helpGroup,
});

/** A value that is refused as a bad flag, at once, even where no cell would have needed it. */
const checked = (check: (value: string) => unknown): ReturnType<typeof Flags.custom<string>> =>
  Flags.custom<string>({
    parse: async (value) => {
      await check(value);
      return value;
    },
  });

/** What to load. */
export const whatFlags = {
  plan: Flags.file({ ...about('plan', 'Load'), char: 'p' }),
  file: Flags.string({ ...about('file', 'Load'), char: 'f', multiple: true }),
  sobject: Flags.string({ ...about('sobject', 'Load'), char: 's' }),
  sheet: Flags.string({ ...about('sheet', 'Load'), dependsOn: ['file'] }),
  where: Flags.string({ ...about('where', 'Load'), exclusive: ['file'] }),
  operation: Flags.option({
    ...about('operation', 'Load'),
    options: ['insert', 'upsert', 'update', 'delete'] as const,
  })(),
  'external-id': Flags.string({ ...about('external-id', 'Load'), char: 'i', dependsOn: ['file'] }),
  'match-on': Flags.string({
    ...about('match-on', 'Load'),
    multiple: true,
    dependsOn: ['file'],
    exclusive: ['external-id', 'id-column'],
  }),
  'hard-delete': Flags.boolean(about('hard-delete', 'Load')),
  'id-column': Flags.string({ ...about('id-column', 'Column'), dependsOn: ['file'] }),
  mapping: Flags.file({ ...about('mapping', 'Column'), dependsOn: ['file'] }),
  'assignment-rule': Flags.string(about('assignment-rule', 'Load')),
  set: Flags.string({ ...about('set', 'Column'), multiple: true, helpValue: '<field=value>' }),
  'skip-column': Flags.string({ ...about('skip-column', 'Column'), multiple: true }),
  'fallback-owner': Flags.string(about('fallback-owner', 'Column')),
  'skip-unchanged': Flags.boolean(about('skip-unchanged', 'Load')),
  'no-undo': Flags.boolean(about('no-undo', 'Safety')),
  'max-failures': maxFailuresFlag,
  'blank-clears': Flags.boolean(about('blank-clears', 'Column')),
  'skip-loaded': Flags.boolean(about('skip-loaded', 'Safety')),
  'line-ending': Flags.option({
    ...about('line-ending', 'File format'),
    options: ['CRLF', 'LF'] as const,
    hidden: true,
  })(),
};

/** How to read a file. */
export const readingFlags = {
  encoding: checked(async (name) => (await import('../source/csvText.js')).standardName(name))(
    about('encoding', 'File format'),
  ),
  'column-delimiter': Flags.option({ ...about('column-delimiter', 'File format'), options: DELIMITERS })(),
  'date-format': Flags.option({ ...about('date-format', 'File format'), options: DATE_FORMATS })(),
  'time-zone': checked(async (name) => (await import('../mapping/values/times.js')).instantsIn(name))(
    about('time-zone', 'File format'),
  ),
  'decimal-separator': Flags.option({ ...about('decimal-separator', 'File format'), options: DECIMAL_SEPARATORS })(),
  'null-token': Flags.string({ ...about('null-token', 'File format'), multiple: true }),
  verbatim: Flags.boolean(about('verbatim', 'File format')),
};

/** How to send it. */
export const tuningFlags = {
  api: Flags.option({ ...about('api', 'Tuning'), options: APIS })(),
  serial: Flags.boolean({ ...about('serial', 'Tuning'), exclusive: ['max-parallel'] }),
  'batch-size': Flags.integer({ ...about('batch-size', 'Tuning'), min: 1, max: 10_000 }),
  'max-parallel': Flags.integer({ ...about('max-parallel', 'Tuning'), min: 1 }),
  'max-batches': Flags.integer({ ...about('max-batches', 'Tuning'), min: 1 }),
  'lock-on': Flags.string({ ...about('lock-on', 'Tuning'), multiple: true }),
  'allow-duplicates': Flags.boolean(about('allow-duplicates', 'Safety')),
};

/** `plan`, `analyze` and `run` describe a load with these. */
export const loadFlags = { ...whatFlags, ...readingFlags, ...tuningFlags };

export type LoadFlags = Partial<Interfaces.InferredFlags<typeof loadFlags>>;

const given = <T extends object>(settings: T): Partial<T> =>
  Object.fromEntries(
    Object.entries(settings).filter(([, value]) => value !== undefined && value !== false),
  ) as Partial<T>;

export const readingSettings = (flags: LoadFlags): Partial<StepDraft> =>
  given({
    assumedEncoding: flags.encoding,
    delimiter: flags['column-delimiter'],
    dateFormat: flags['date-format'],
    timeZone: flags['time-zone'],
    decimalSeparator: flags['decimal-separator'],
    nullTokens: flags['null-token'],
    verbatim: flags.verbatim,
  });

export const tuningSettings = (flags: LoadFlags): Partial<StepDraft> =>
  given({
    api: flags.api,
    serial: flags.serial,
    batchSize: flags['batch-size'],
    maxParallel: flags['max-parallel'],
    maxBatches: flags['max-batches'],
    lockOn: flags['lock-on'],
    allowDuplicates: flags['allow-duplicates'],
  });

export const repeatSettings = (flags: LoadFlags): Partial<StepDraft> =>
  flags['skip-loaded'] ? { repeats: 'skip' } : {};

/** What holds for a migration as it does for a step. */
export const safetySettings = (flags: LoadFlags): Pick<StepDraft, 'undo' | 'maxFailures'> => ({
  ...given({ maxFailures: flags['max-failures'] }),
  ...(flags['no-undo'] && { undo: false }),
});

function constantsOf(assignments: string[]): Record<string, string> {
  const fields = new Set<string>();
  const entries = assignments.map((assignment) => {
    const [, field, value] = /^\s*([^=\s][^=]*?)\s*=(.*)$/s.exec(assignment) ?? [];
    if (!field) throw messages.createError('error.notAnAssignment', [quoted(assignment)], [], 2);
    if (fields.has(field.toLowerCase())) throw messages.createError('error.setTwice', [quoted(field)], [], 2);
    fields.add(field.toLowerCase());
    return [field, value] as const;
  });
  return clearingEmpties(Object.fromEntries(entries));
}

/** All that the flags say about a step, but its file. */
export function stepSettings(flags: LoadFlags): Partial<StepDraft> {
  const { operation, 'external-id': externalId, 'match-on': matchOn, 'hard-delete': isHard } = flags;
  if (isHard && (operation ?? 'delete') !== 'delete')
    throw messages.createError('error.hardDeleteOnly', [operation], [], 2);
  if (externalId && (isHard || (operation ?? 'upsert') !== 'upsert'))
    throw messages.createError('error.externalIdOnly', [], [], 2);
  if (flags.set && (isHard || operation === 'delete')) throw messages.createError('error.setWithDelete', [], [], 2);
  if (matchOn && operation === 'insert') throw messages.createError('error.matchOnInsert', [], [], 2);
  if (operation === 'upsert' && !externalId && !matchOn && flags.where === undefined)
    throw messages.createError('error.upsertNeedsKey', [], [], 2);
  const settings = given({
    object: flags.sobject,
    operation: isHard ? ('hardDelete' as const) : operation,
    externalId,
    matchOn,
    sheet: flags.sheet,
    where: flags.where,
    constants: flags.set && constantsOf(flags.set),
    columns: flags['skip-column'] && Object.fromEntries(flags['skip-column'].map((name) => [name, null])),
    fallbackOwner: flags['fallback-owner'],
    skipUnchanged: flags['skip-unchanged'],
    idColumn: flags['id-column'],
    mapping: flags.mapping,
    assignmentRule: flags['assignment-rule'],
    blankClears: flags['blank-clears'],
    ...repeatSettings(flags),
    ...readingSettings(flags),
    ...tuningSettings(flags),
  });
  return { ...settings, ...safetySettings(flags) };
}
