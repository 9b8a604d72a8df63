import { Messages, Org } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { orgWithoutDefault, runIdFlag } from '../../cli/runFlags.js';
import { jobsText, runsText } from '../../output/lists.js';
import { summaryText } from '../../output/summary.js';
import { allRuns, damagedRuns, statusOf } from '../../run/findRun.js';
import type { OrgJobs } from '../../run/orgJobs.js';
import type { RunReport } from '../../run/report.js';
import { despiteCutReplies } from '../../salesforce/cutReplies.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.status');

export type StatusResult =
  RunReport | { runs: RunReport[]; damaged: Array<{ runId: string; reason: string }> } | OrgJobs;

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
    if (flags.jobs) {
      // Loaded here, so that a plain status starts without the HTTP client.
      const [{ orgJobs }, { connect }] = await Promise.all([
        import('../../run/orgJobs.js'),
        import('../../salesforce/connect.js'),
      ]);
      const org = flags['target-org'] ?? (await despiteCutReplies(async () => Org.create({})));
      return this.show(await orgJobs(connect(org).client), jobsText);
    }
    const orgId = flags['target-org']?.getOrgId();
    if (flags.all) {
      const damaged = damagedRuns();
      for (const { runId, reason } of damaged)
        this.warn(messages.getMessage('warning.damaged', [runId, reason, runId]));
      return this.show({ runs: allRuns(orgId), damaged }, ({ runs }) => runsText(runs));
    }
    return this.show(await statusOf(flags['run-id'], orgId), summaryText);
  }

  private show<T>(result: T, textOf: (result: T) => string): T {
    this.log(textOf(result));
    return result;
  }
}
