import { type Connection, Messages, type Org } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { type Analysis } from '../../analysis/analyze.js';
import { analyzeFiles, type FileAnalysis, type FileStep } from '../../analysis/fileShape.js';
import { isAtLeast, SEVERITIES } from '../../analysis/finding.js';
import { replaceFlag, askerFor } from '../../cli/asking.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { commandLine } from '../../cli/commandLine.js';
import { type LoadFlags, loadFlags, stepSettings } from '../../cli/loadFlags.js';
import { planFromFlags } from '../../cli/planFromFlags.js';
import { reportFlag } from '../../cli/reportFlag.js';
import { connectionOf } from '../../cli/runFlags.js';
import { withStandardInput } from '../../cli/standardInput.js';
import { usageOf } from '../../cli/usage.js';
import { whileReading } from '../../cli/whileReading.js';
import { type DraftTable, isFolder, listFiles, stemsOf, tablesIn } from '../../draft/listFiles.js';
import { createLoader } from '../../index.js';
import type { Plan } from '../../model/plan.js';
import { analysisText } from '../../output/analysisView.js';
import { analysisReport, filesReport } from '../../output/report/analysisReport.js';
import { writePage } from '../../output/report/writePage.js';
import { type SharingFiles, writeSharingFiles } from '../../output/sharingFiles.js';
import { refuseAbsentColumns } from '../../run/skippedColumns.js';
import { sessionOf } from '../../salesforce/session.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.analyze');

export type AnalyzeResult = (Analysis | FileAnalysis) & { report?: string; sharingFiles?: SharingFiles };

type Found = { analysis: Analysis | FileAnalysis; page: () => string };

export default class BulkloadAnalyze extends BulkloadCommand<AnalyzeResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly usage = usageOf(messages);

  public static override readonly flags = {
    'target-org': Flags.optionalOrg({ summary: messages.getMessage('flags.target-org.summary') }),
    'api-version': Flags.orgApiVersion(),
    ...loadFlags,
    report: reportFlag({ summary: messages.getMessage('flags.report.summary') }),
    'sharing-dir': Flags.directory({ summary: messages.getMessage('flags.sharing-dir.summary') }),
    force: replaceFlag,
    'fail-on': Flags.option({ summary: messages.getMessage('flags.fail-on.summary'), options: SEVERITIES })(),
  };

  public async run(): Promise<AnalyzeResult> {
    const { flags } = await this.parse(BulkloadAnalyze);
    const { report, 'sharing-dir': folder, 'fail-on': least } = flags;
    const org = connectionOf(flags['target-org'], flags['api-version']);
    if (folder && !org) throw messages.createError('error.sharingNeedsOrg', [], [], 2);
    const { analysis, page } = await (org ? this.inOrg(flags, org) : inFiles(flags));
    const result: AnalyzeResult = { ...analysis, report };
    this.log(analysisText(analysis));

    const sharing = 'sharing' in analysis ? analysis.sharing : undefined;
    await createLoader({ confirm: askerFor(this) }).writeFiles((open) => {
      if (folder && org && sharing?.verdict === 'defer' && !sharing.deferral?.groups)
        result.sharingFiles = writeSharingFiles(open, folder, sharing.deferral, sessionOf(org));
      if (report) writePage(open, report, page());
    }, flags.force);
    if (folder) this.log(`\n${result.sharingFiles?.instructions ?? messages.getMessage('info.noSharingFiles')}`);
    if (report) this.log(`\n${messages.getMessage('info.wrote', [report])}`);
    const hasErrors = analysis.findings.some(({ severity }) => severity === 'error');
    const lead = hasErrors ? `${messages.getMessage('info.mendFirst')}\n` : '';
    this.log(`\n${lead}${messages.getMessage('info.next', [nextCommand(flags, analysis)])}`);
    if (least && analysis.findings.some(({ severity }) => isAtLeast(severity, least))) {
      this.log(`\n${messages.getMessage('info.failed', [least])}`);
      process.exitCode = 1;
    }
    return result;
  }

  private async inOrg(flags: LoadFlags, org: Connection): Promise<Found> {
    const load = await planOfFiles(flags);
    const { timeline, ...analysis } = await whileReading(this, org, async (loader) => loader.analyze(load));
    return { analysis, page: () => analysisReport(analysis, timeline) };
  }
}

/** The same load for `run`. Without an org, it is still to be analyzed in one, or to be planned if it lacks its objects. */
function nextCommand(flags: LoadFlags & { 'target-org'?: Org }, { steps }: Found['analysis']): string {
  const load = Object.fromEntries(
    Object.entries(flags).filter(([name]) => name in loadFlags || name === 'api-version'),
  );
  const isWhole = !flags.file || (flags.sobject && steps.length === 1 && !isFolder(flags.file[0]));
  const org = flags['target-org'];
  return commandLine(org ? 'run' : isWhole ? 'analyze' : 'plan', { 'target-org': org ?? 'ORG', ...load });
}

async function planOfFiles(flags: LoadFlags): Promise<Plan> {
  const plan = await planFromFlags(flags);
  if (plan.migration) throw messages.createError('error.migration', [], [], 2);
  return plan;
}

/** With no org to ask, files need no object. */
async function inFiles(flags: LoadFlags): Promise<Found> {
  const stepOf = (table: DraftTable): FileStep => ({
    ...stepSettings(flags),
    ...table,
    name: flags.sobject ?? stemsOf(table)[0],
  });
  const files = flags.plan ? undefined : flags.file && listFiles(await withStandardInput(flags.file));
  const tables = files && (await Promise.all(files.map(async (file) => tablesIn(file, flags.sheet))));
  const steps = tables?.flat().map(stepOf) ?? (await planOfFiles(flags)).steps;
  if (steps.some(({ where }) => where)) throw messages.createError('error.whereNeedsOrg', [], [], 2);
  const analysis = await analyzeFiles(steps);
  refuseAbsentColumns(
    flags['skip-column'] ?? [],
    analysis.steps.map(({ columns }) => columns),
  );
  return { analysis, page: () => filesReport(analysis) };
}
