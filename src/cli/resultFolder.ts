import { relative } from 'node:path';
import { Messages } from '@salesforce/core';
import { createLoader } from '../index.js';
import { counted } from '../output/counted.js';
import { shellWord } from '../output/shellWord.js';
import type { ResultFile } from '../results/resultFiles.js';
import { checkingCommandOf } from '../run/nextCommand.js';
import { isFinished, type RunReport } from '../run/report.js';
import type { Command } from './asking.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'resultFolder');

/** What --output-dir asks for. The steps are given by name, or else are those of a stored run, by default the newest. */
export type ResultFolder = { folder?: string; steps?: string[]; runId?: string; fixedFolder?: string };

/** `files` are those that --output-dir has written. */
export type ShownRun = RunReport & { files?: ResultFile[] };

export async function checkFolder({ folder, steps, runId, fixedFolder }: ResultFolder): Promise<void> {
  if (folder === undefined) return;
  const loader = createLoader();
  const names = steps ?? (await loader.status(runId)).steps.map(({ name }) => name);
  const takesCorrections = fixedFolder !== undefined && relative(fixedFolder, folder) === '';
  await loader.checkResultFolder({ folder, steps: names.length > 0 ? names : undefined, takesCorrections });
}

/** The load is over by now, so a fault of the folder is only a warning beside its report. */
export async function withResultFiles(
  command: Command,
  report: RunReport,
  { folder, fixedFolder }: ResultFolder,
): Promise<ShownRun> {
  if (folder === undefined) return fixedFolder === undefined ? report : backTo(fixedFolder, report);
  try {
    const { files } = await createLoader().writeResults({ runId: report.runId, folder });
    return { ...report, files, nextCommand: commandAfterResults(report, folder) };
  } catch (error) {
    command.warn(messages.getMessage('warning.notWritten', [(error as Error).message]));
    return report;
  }
}

/** The folder of corrections is out of date now, so the next results belong there and not in a second one. */
const backTo = (folder: string, report: RunReport): RunReport => ({
  ...report,
  nextCommand: report.nextCommand?.replace(/(?<=--output-dir ).*/, () => shellWord(folder)),
});

export function commandAfterResults(report: RunReport, folder: string): string | undefined {
  const { runId, state, rows, stop, nextCommand, undoes, undoneBy } = report;
  // Its stop says how to go on.
  if (stop?.reason === 'TooManyFailures') return undefined;
  if (state === 'stopped') return `${nextCommand} --output-dir ${shellWord(folder)}`;
  if (!isFinished(state)) return nextCommand;
  if (rows.failed + rows.unprocessed === 0 || (undoes ?? undoneBy)) return checkingCommandOf(report);
  return `sf bulkload retry --run-id ${runId} --fixed ${shellWord(folder)}`;
}

export const writtenLines = (files: ResultFile[] = []): string[] =>
  files.map(({ path, rows }) => messages.getMessage('info.wrote', [path, counted(rows, 'row')]));
