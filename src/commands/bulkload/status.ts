import { Messages, Org } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import type { OrgJobs } from '../../analysis/orgJobs.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { connectionOf, orgWithoutDefault, runIdFlag } from '../../cli/runFlags.js';
import { createLoader } from '../../index.js';
import { jobsText, runsText } from '../../output/lists.js';
import { summaryText } from '../../output/summary.js';
import { type RunList } from '../../run/findRun.js';
import type { RunReport } from '../../run/report.js';
import { despiteCutReplies } from '../../salesforce/cutReplies.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.status');

export type StatusResult = RunReport | RunList | OrgJobs;

export default class BulkloadStatus extends BulkloadCommand<StatusResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly flags = {
    'run-id': runIdFlag,
    all: Flags.boolean({ summary: messages.getMessage('flags.all.summary'), exclusive: ['run-id', 'jobs'] }),
    jobs: Flags.boolean({ summary: messages.getMessage('flags.jobs.summary'), exclusive: ['run-id'] }),
    'target-org': orgWithoutDefault({ summary: messages.getMessage('flags.target-org.summary') }),
  };

  public async run(): Promise<StatusResult> {
    const { flags } = await this.parse(BulkloadStatus);
    const org = flags['target-org'] ?? (flags.jobs ? await defaultOrg() : undefined);
    const loader = createLoader({ connection: connectionOf(org) });
    if (flags.jobs) return this.show(await loader.jobs(), jobsText);
    if (!flags.all) return this.show(await loader.status(flags['run-id']), summaryText);
    const list = await loader.runs();
    for (const { runId, reason } of list.damaged)
      this.warn(messages.getMessage('warning.damaged', [runId, reason, runId]));
    return this.show(list, ({ runs }) => runsText(runs));
  }

  private show<T>(result: T, textOf: (result: T) => string): T {
    this.log(textOf(result));
    return result;
  }
}

const defaultOrg = async (): Promise<Org> =>
  despiteCutReplies(async () => Org.create({})).catch((error: Error) => {
    throw error.name === 'NoUsernameFoundError' ? messages.createError('error.noDefaultOrg') : error;
  });
