import { readFile } from 'node:fs/promises';
import { Messages } from '@salesforce/core';
import type { Fault } from './http/faultSpec.js';
import type { Statistics } from './org.js';
import { startPracticeOrg, type PracticeOrg } from './practiceOrg.js';
import { holderOf, register, unregister, untilLoggedOut } from './registration.js';
import { addSampleRecords, writeSampleFiles, type SampleFile } from './samples.js';
import { readSettings, SettingsError, type Settings, type SettingsInput } from './settings.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.simulate');

export type SimulationOptions = {
  alias: string;
  accounts: number;
  samples?: { folder: string; rows: number };
  settingsFile?: string;
  /** These win over the file. */
  overrides: Partial<Pick<Settings, 'clock' | 'speed' | 'seed' | 'port'>>;
  model: Partial<Settings['model']>;
  /** These are added to the file's. */
  triggers: NonNullable<SettingsInput['triggers']>;
  faults: Fault[];
};

export type Simulation = {
  org: PracticeOrg;
  samples: SampleFile[];
  /** Serves until the user logs out or `signal` aborts, then takes the org out of sf and closes it. */
  serve: (signal: AbortSignal) => Promise<Statistics>;
};

const DEFAULT_SPEED = 20;

/** Starts a practice org with sample records, under an sf alias. */
export async function startSimulation(options: SimulationOptions): Promise<Simulation> {
  const { alias, accounts } = options;
  await refuseTakenAlias(alias);
  const org = await start(options);
  try {
    addSampleRecords(org, accounts);
    const { seed } = org.settings;
    const samples =
      options.samples && (await writeSampleFiles(options.samples.folder, { ...options.samples, accounts, seed }));
    // Large samples take a while, in which the alias may have been given away.
    await refuseTakenAlias(alias);
    await register(org, alias);
    const serve = async (signal: AbortSignal): Promise<Statistics> => {
      await untilLoggedOut(org, signal);
      await org.close();
      await unregister(org);
      return org.statistics();
    };
    return { org, samples: samples ?? [], serve };
  } catch (error) {
    await org.close();
    throw error;
  }
}

async function refuseTakenAlias(alias: string): Promise<void> {
  const holder = await holderOf(alias);
  if (holder) throw messages.createError('error.aliasTaken', [alias, holder], [alias]);
}

async function start({ settingsFile, overrides, model, triggers, faults }: SimulationOptions): Promise<PracticeOrg> {
  try {
    const written = settingsFile ? (JSON.parse(await readFile(settingsFile, 'utf8')) as SettingsInput) : {};
    const base = readSettings({ speed: DEFAULT_SPEED, ...written, ...given(overrides) });
    const added = { triggers: [...base.triggers, ...triggers], faults: [...base.faults, ...faults] };
    const settings = readSettings({ model: given(model), ...added }, base);
    if (settings.clock === 'virtual') throw new SettingsError(messages.getMessage('info.virtualClock'));
    return await startPracticeOrg(settings);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall === 'listen') {
      throw messages.createError('error.portUnavailable', [(error as Error).message]);
    }
    if (!(error instanceof SettingsError || error instanceof SyntaxError)) throw error;
    throw messages.createError('error.badSettings', [settingsFile ? ` (${settingsFile})` : '', error.message]);
  }
}

const given = (values: object): object =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
