import { Errors } from '@oclif/core';
import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { onInterruption } from '../../cli/interruption.js';
import { count } from '../../model/text.js';
import { shellWord } from '../../output/shellWord.js';
import { FAULT_KINDS } from '../../simulator/http/faultSpec.js';
import type { Simulation } from '../../simulator/simulation.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.simulate');

export type SimulateResult = {
  alias: string;
  username: string;
  orgId: string;
  instanceUrl: string;
  pid: number;
  sampleFiles: string[];
};

const decimal = Flags.custom<number, { isAllowed?(value: number): boolean }>({
  parse: async (input, _, flag) =>
    /^\d*\.?\d+$/.test(input) && flag.isAllowed?.(Number(input)) !== false
      ? Number(input)
      : Promise.reject(new Errors.CLIError(messages.getMessage('error.notANumber', [input]))),
});

export default class BulkloadSimulate extends BulkloadCommand<SimulateResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly flags = {
    alias: Flags.string({ summary: messages.getMessage('flags.alias.summary'), char: 'a', default: 'practice' }),
    port: Flags.integer({ summary: messages.getMessage('flags.port.summary'), min: 0, max: 65_535 }),
    settings: Flags.file({ summary: messages.getMessage('flags.settings.summary'), exists: true }),
    seed: Flags.integer({ summary: messages.getMessage('flags.seed.summary') }),
    accounts: Flags.integer({
      summary: messages.getMessage('flags.accounts.summary'),
      min: 0,
      default: 5000,
      helpGroup: 'Sample',
    }),
    'sample-dir': Flags.directory({ summary: messages.getMessage('flags.sample-dir.summary'), helpGroup: 'Sample' }),
    'sample-rows': Flags.integer({
      summary: messages.getMessage('flags.sample-rows.summary'),
      min: 0,
      default: 100_000,
      helpGroup: 'Sample',
    }),
    speed: decimal({
      summary: messages.getMessage('flags.speed.summary'),
      isAllowed: (speed) => speed > 0,
      helpGroup: 'Model',
    }),
    instant: Flags.boolean({
      summary: messages.getMessage('flags.instant.summary'),
      exclusive: ['speed'],
      helpGroup: 'Model',
    }),
    workers: Flags.integer({ summary: messages.getMessage('flags.workers.summary'), min: 0, helpGroup: 'Model' }),
    'pick-up-seconds': decimal({ summary: messages.getMessage('flags.pick-up-seconds.summary'), helpGroup: 'Model' }),
    'row-ms': decimal({ summary: messages.getMessage('flags.row-ms.summary'), helpGroup: 'Model' }),
    'apex-ms': decimal({ summary: messages.getMessage('flags.apex-ms.summary'), helpGroup: 'Trouble' }),
    'trigger-locks': Flags.option({
      summary: messages.getMessage('flags.trigger-locks.summary'),
      options: ['grandparent', 'shared'] as const,
      helpGroup: 'Trouble',
    })(),
    fault: Flags.option({
      summary: messages.getMessage('flags.fault.summary'),
      options: FAULT_KINDS,
      multiple: true,
      helpGroup: 'Trouble',
    })(),
    'fault-percent': decimal({
      summary: messages.getMessage('flags.fault-percent.summary'),
      default: 5,
      isAllowed: (percent) => percent <= 100,
      helpGroup: 'Trouble',
    }),
  };

  /** Returns as soon as the org is ready, so that a script can read the JSON. The org then keeps the process alive. */
  public async run(): Promise<SimulateResult> {
    const { flags } = await this.parse(BulkloadSimulate);
    const { alias, 'sample-dir': folder, 'apex-ms': apexMs, 'row-ms': rowMs, 'trigger-locks': locks } = flags;
    const { startSimulation } = await import('../../simulator/simulation.js');
    const simulation = await startSimulation({
      alias,
      accounts: flags.accounts,
      samples: folder ? { folder, rows: flags['sample-rows'] } : undefined,
      settingsFile: flags.settings,
      overrides: {
        clock: flags.instant ? 'instant' : flags.speed ? 'real' : undefined,
        speed: flags.speed,
        seed: flags.seed,
        port: flags.port,
      },
      model: { workers: flags.workers, pickUpSeconds: flags['pick-up-seconds'], rowSeconds: rowMs && rowMs / 1000 },
      triggers: locks || apexMs ? [{ object: 'Memo__c', locks, rowSeconds: (apexMs ?? 0) / 1000 }] : [],
      faults: (flags.fault ?? []).map((kind) => ({ kind, rate: flags['fault-percent'] / 100 })),
    });
    this.serve(simulation).catch((error: Error) => this.warn(error));

    const { org, samples } = simulation;
    const kept = samples.filter(({ written }) => !written).map(({ path }) => path);
    if (kept.length > 0) this.warn(messages.getMessage('warning.samplesKept', [kept.join(', ')]));
    const { clock, speed } = org.settings;
    const pace = clock === 'instant' ? messages.getMessage('info.instant') : messages.getMessage('info.speed', [speed]);
    this.log(messages.getMessage('info.ready', [alias, org.url, count(flags.accounts), pace]));
    if (folder)
      this.log(messages.getMessage('info.try', [this.config.bin, shellWord(alias), shellWord(samples[0].path)]));
    this.log(messages.getMessage('info.stop', [shellWord(alias)]));
    const sampleFiles = samples.map(({ path }) => path);
    return { alias, username: org.username, orgId: org.orgId, instanceUrl: org.url, pid: process.pid, sampleFiles };
  }

  private async serve({ serve }: Simulation): Promise<void> {
    const stop = new AbortController();
    // The base class would exit at once, and leave the alias behind.
    onInterruption('on', () => stop.abort());
    const { rowsSaved, batches, lockFailures, apiCalls } = await serve(stop.signal);
    const figures = [rowsSaved, batches, lockFailures, apiCalls].map(count);
    this.log(messages.getMessage('info.stopped', figures));
  }
}
