import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { replaceFlag, askerFor } from '../../cli/asking.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { reportFlag } from '../../cli/reportFlag.js';
import { commandAfterResults, writtenLines } from '../../cli/resultFolder.js';
import { runIdFlag } from '../../cli/runFlags.js';
import { createLoader, type ResultsRequest } from '../../index.js';
import { writePage } from '../../output/report/writePage.js';
import { summaryText } from '../../output/summary.js';
import { type ResultFile } from '../../results/resultFiles.js';
import { type RunReport } from '../../run/report.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.results');

export type ResultsResult = RunReport & { files: ResultFile[]; report?: string };

export default class BulkloadResults extends BulkloadCommand<ResultsResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly flags = {
    'run-id': runIdFlag,
    'output-dir': Flags.directory({ summary: messages.getMessage('flags.output-dir.summary'), char: 'd' }),
    report: reportFlag({ summary: messages.getMessage('flags.report.summary') }),
    force: replaceFlag,
  };

  public async run(): Promise<ResultsResult> {
    const { flags } = await this.parse(BulkloadResults);
    const { 'output-dir': folder, report } = flags;
    const alongside: ResultsRequest['alongside'] = async (review, open) => {
      // Loaded here, so that plain results start without it.
      const { runReport } = await import('../../output/report/runReport.js');
      writePage(open, report as string, runReport(review));
    };
    const request = { runId: flags['run-id'], folder, force: flags.force, alongside: report ? alongside : undefined };
    const result = { ...(await createLoader({ confirm: askerFor(this) }).writeResults(request)), report };
    if (folder) result.nextCommand = commandAfterResults(result, folder);
    const written = writtenLines(result.files);
    if (report) written.push(messages.getMessage('info.wroteReport', [report]));
    this.log(summaryText(result, Infinity, written));
    return result;
  }
}
