import { basename } from 'node:path';
import type { MultiStageOutput } from '@oclif/multi-stage-output';
import type { SfCommand } from '@salesforce/sf-plugins-core';
import { bar, count, printable } from '../model/text.js';
import type { RunReport, RunState } from '../run/report.js';
import { counted } from './counted.js';
import { messages } from './messages.js';
import { doneWord, liveLine, skippedText } from './summary.js';

type Screen = Pick<SfCommand<unknown>, 'jsonEnabled' | 'log' | 'spinner'>;
type Live = { lines: string };
type ReadTable = { file: string; sheet?: string };

export const readingText = ({ file, sheet }: ReadTable): string =>
  messages.getMessage('progress.reading', [printable(sheet ? `${basename(file)} (${sheet})` : basename(file))]);

const LOG_EVERY_MS = 10_000;
const TROUBLE_SHOWN_MS = 5000;

/** Live on a terminal, plain lines in a log, and nothing with `--json`. */
export class ProgressView {
  private stages?: MultiStageOutput<Live>;
  private loggedAt = -Infinity;
  private settledBefore = 0;
  private lastTrouble = { reason: '', at: -Infinity };

  private constructor(
    private readonly screen: Screen,
    private readonly Stages?: typeof MultiStageOutput,
  ) {}

  /** The live view brings React along, so a script never loads it. */
  public static async create(screen: Screen): Promise<ProgressView> {
    const isLive = !screen.jsonEnabled() && process.stdout.isTTY && !process.env.CI;
    return new ProgressView(screen, isLive ? (await import('@oclif/multi-stage-output')).MultiStageOutput : undefined);
  }

  /** The first update may come when some rows are already saved. */
  public start(report?: RunReport): void {
    const { succeeded = 0, failed = 0, unknown = 0 } = report?.rows ?? {};
    const inFlight = report?.steps.reduce((sum, { rowsInFlight }) => sum + rowsInFlight, 0) ?? 0;
    this.settledBefore = succeeded + failed + unknown - inFlight;
  }

  public reading(table: ReadTable): void {
    const text = readingText(table);
    if (!this.Stages) return this.screen.log(text);
    this.screen.spinner.stop();
    this.screen.spinner.start(text);
  }

  /** Prints something that must stay on the screen. */
  public interject(print: () => void): void {
    if (this.Stages) this.screen.spinner.stop();
    print();
  }

  public trouble(reason: string): void {
    const now = performance.now();
    const text = messages.getMessage('progress.trouble', [printable(reason)]);
    if (!this.stages && now - this.lastTrouble.at <= LOG_EVERY_MS) return;
    if (!this.stages) this.screen.log(text);
    this.lastTrouble = { reason: text, at: now };
  }

  public update(report: RunReport): void {
    const { succeeded, failed, skipped, total } = report.rows;
    const now = performance.now();
    const rows =
      messages.getMessage('progress.rows', [count(succeeded), count(total), doneWord(report.steps), count(failed)]) +
      skippedText(report.rows);
    if (this.Stages) {
      const share = (succeeded + failed + skipped) / Math.max(total, 1);
      const speed = now - this.lastTrouble.at < TROUBLE_SHOWN_MS ? this.lastTrouble.reason : liveLine(report);
      this.stages ??= this.startStages(this.Stages, report.runId);
      this.stages.updateData({ lines: `${bar(share, 40)} ${Math.floor(share * 100)}%\n${rows}\n${speed}` });
    } else if (now - this.loggedAt >= LOG_EVERY_MS) {
      this.screen.log(
        this.loggedAt === -Infinity
          ? messages.getMessage('progress.started', [
              report.runId,
              counted(total - skipped - this.settledBefore, 'row'),
            ])
          : `${rows} ${liveLine(report)}`,
      );
      this.loggedAt = now;
    }
  }

  /** Without a `state`, the command was interrupted or has failed. */
  public stop(state?: RunState): void {
    if (this.Stages) this.screen.spinner.stop();
    this.stages?.updateData({ lines: undefined });
    this.stages?.stop(state === 'succeeded' ? 'completed' : state === 'failed' ? 'failed' : 'warning');
    this.screen.log();
  }

  private startStages(Stages: typeof MultiStageOutput, runId: string): MultiStageOutput<Live> {
    this.screen.spinner.stop();
    const stage = messages.getMessage('progress.stage', [runId]);
    const stages = new Stages<Live>({
      stages: [stage],
      jsonEnabled: false,
      showElapsedTime: false,
      timerUnit: 's',
      design: { icons: { completed: { paddingRight: 1 }, warning: { paddingRight: 1 }, failed: { paddingRight: 1 } } },
      // One message, since React would warn that several have the same key.
      postStagesBlock: [{ type: 'message', get: (live) => live?.lines }],
    });
    stages.goto(stage);
    return stages;
  }
}
