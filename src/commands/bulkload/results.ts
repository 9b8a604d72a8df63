import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { confirmReplacing, replaceFlag } from '../../cli/replacing.js';
import { reportFlag } from '../../cli/reportFlag.js';
import { runIdFlag } from '../../cli/runFlags.js';
import { counted } from '../../output/counted.js';
import { writePage } from '../../output/report/writePage.js';
import { fillResultFiles, type ResultFile } from '../../output/resultFiles.js';
import { shellWord } from '../../output/shellWord.js';
import { summaryText } from '../../output/summary.js';
import { writeOutputs } from '../../store/outputSet.js';
import { withRun } from '../../run/findRun.js';
import { isFinished, reportOf, type RunReport } from '../../run/report.js';
import type { RunStore } from '../../store/runStore.js';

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
    const result = await withRun(flags['run-id'], async (store) =>
      store.atOneMoment(async () =>
        writeOutputs(
          async (open) => {
            if (report) writePage(open, report, await pageOf(store));
            return { ...reportOf(store), files: folder ? await fillResultFiles(open, store, folder) : [], report };
          },
          confirmReplacing(this, flags.force),
        ),
      ),
    );
    if (folder && isFinished(result.state)) {
      result.nextCommand =
        result.rows.failed + result.rows.unprocessed > 0
          ? `sf bulkload retry --run-id ${result.runId} --fixed ${shellWord(folder)}`
          : undefined;
    }
    const written = result.files.map(({ path, rows }) =>
      messages.getMessage('info.wrote', [path, counted(rows, 'row')]),
    );
    if (report) written.push(messages.getMessage('info.wroteReport', [report]));
    this.log(summaryText(result, Infinity, written));
    return result;
  }
}

/** Loaded here, so that plain results start without the analysis. */
async function pageOf(store: RunStore): Promise<string> {
  const [{ reviewRun }, { runReport }] = await Promise.all([
    import('../../analysis/afterRun.js'),
    import('../../output/report/runReport.js'),
  ]);
  return runReport(await reviewRun(store));
}
