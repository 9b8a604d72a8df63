import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { replaceFlag } from '../../cli/asking.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { loadFlags } from '../../cli/loadFlags.js';
import { migrationFlags } from '../../cli/migrationFlags.js';
import { loadFromFlags } from '../../cli/planFromFlags.js';
import { reportFlag } from '../../cli/reportFlag.js';
import { connectionOf } from '../../cli/runFlags.js';
import { usageOf } from '../../cli/usage.js';
import { whileReading } from '../../cli/whileReading.js';
import type { DiffResult } from '../../index.js';
import { comparisonText } from '../../output/comparison/comparisonText.js';
import { deleteCommands, diffView } from '../../output/comparison/diffView.js';
import { pageWriter } from '../../output/report/comparisonReport.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.diff');

export type BulkloadDiffResult = DiffResult & { report?: string };

export default class BulkloadDiff extends BulkloadCommand<BulkloadDiffResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly usage = usageOf(messages);

  public static override readonly flags = {
    'target-org': Flags.requiredOrg(),
    'api-version': Flags.orgApiVersion(),
    ...loadFlags,
    ...migrationFlags,
    absent: Flags.boolean({
      summary: messages.getMessage('flags.absent.summary'),
      description: messages.getMessage('flags.absent.description'),
    }),
    'output-dir': Flags.directory({ summary: messages.getMessage('flags.output-dir.summary'), char: 'd' }),
    report: reportFlag({ summary: messages.getMessage('flags.report.summary') }),
    force: replaceFlag,
  };

  public async run(): Promise<BulkloadDiffResult> {
    const { flags } = await this.parse(BulkloadDiff);
    const { absent, 'output-dir': folder, report, force } = flags;
    const load = await loadFromFlags(flags);
    const diff = await whileReading(this, connectionOf(flags['target-org'], flags['api-version']), async (loader) =>
      loader.diff(load, { absent, folder, force, alongside: pageWriter(report, diffView) }),
    );
    const result = { ...diff, report };
    this.log(comparisonText(diffView, result, deleteCommands(diff)));
    return result;
  }
}
