import { Messages } from '@salesforce/core';
import { Flags, toHelpSection } from '@salesforce/sf-plugins-core';
import { replaceFlag } from '../../cli/asking.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { reportFlag } from '../../cli/reportFlag.js';
import { connectionOf, runIdFlag, runOrgFlag } from '../../cli/runFlags.js';
import { whileReading } from '../../cli/whileReading.js';
import type { VerifyResult } from '../../index.js';
import { comparisonText } from '../../output/comparison/comparisonText.js';
import { verifyView } from '../../output/comparison/verifyView.js';
import { pageWriter } from '../../output/report/comparisonReport.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.verify');

export type BulkloadVerifyResult = VerifyResult & { report?: string };

export default class BulkloadVerify extends BulkloadCommand<BulkloadVerifyResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly errorCodes = toHelpSection(
    'ERROR CODES',
    Object.fromEntries(['0', '1', '68'].map((code) => [code, messages.getMessage(`exitCode.${code}`)])),
  );

  public static override readonly flags = {
    'run-id': runIdFlag,
    'target-org': runOrgFlag,
    'output-dir': Flags.directory({ summary: messages.getMessage('flags.output-dir.summary'), char: 'd' }),
    report: reportFlag({ summary: messages.getMessage('flags.report.summary') }),
    force: replaceFlag,
  };

  public async run(): Promise<BulkloadVerifyResult> {
    const { flags } = await this.parse(BulkloadVerify);
    const { 'run-id': runId, 'output-dir': folder, report, force } = flags;
    const verification = await whileReading(this, connectionOf(flags['target-org']), async (loader) =>
      loader.verify({ runId, folder, force, alongside: pageWriter(report, verifyView) }),
    );
    const result = { ...verification, report };
    this.log(comparisonText(verifyView, result));
    if (!result.agrees) process.exitCode = 68;
    return result;
  }
}
