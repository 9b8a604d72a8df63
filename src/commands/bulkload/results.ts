import '../../cli/smallHeap.js';
import { Messages } from '@salesforce/core';
import { Flags, SfCommand } from '@salesforce/sf-plugins-core';
import { runIdFlag } from '../../cli/runFlags.js';
import { type ResultFile, writeResultFiles } from '../../output/resultFiles.js';
import { summaryText } from '../../output/summary.js';
import { count } from '../../output/text.js';
import { withRun } from '../../run/findRun.js';
import { isFinished, reportOf, type RunReport } from '../../run/report.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.results');

export type ResultsResult = RunReport & { files: ResultFile[] };

export default class BulkloadResults extends SfCommand<ResultsResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly flags = {
    'run-id': runIdFlag,
    'output-dir': Flags.directory({ summary: messages.getMessage('flags.output-dir.summary'), char: 'd' }),
  };

  public async run(): Promise<ResultsResult> {
    const { flags } = await this.parse(BulkloadResults);
    const folder = flags['output-dir'];
    const result = await withRun(flags['run-id'], async (store) =>
      store.atOneMoment(async () => ({
        ...reportOf(store),
        files: folder ? await writeResultFiles(store, folder) : [],
      })),
    );
    if (folder && isFinished(result.state)) {
      result.nextCommand =
        result.rows.failed + result.rows.unprocessed > 0
          ? `sf bulkload retry --run-id ${result.runId} --fixed ${/^[\w./\\:-]+$/.test(folder) ? folder : `"${folder}"`}`
          : undefined;
    }
    this.log(summaryText(result, Infinity));
    if (folder)
      this.log(
        ['', ...result.files.map(({ path, rows }) => messages.getMessage('info.wrote', [path, count(rows)]))].join(
          '\n',
        ),
      );
    return result;
  }
}
