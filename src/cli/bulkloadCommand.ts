import { ux } from '@oclif/core';
import { SfCommand } from '@salesforce/sf-plugins-core';
import { withNearPaths } from '../output/nearPaths.js';
import { learnAliases } from '../output/orgName.js';
import { printableLines, printableView } from '../output/safeText.js';
import { fitted } from '../output/wrap.js';
import { despiteCutReplies, hasCallsIntoSf } from '../salesforce/cutReplies.js';
import { asBadFlag } from './badFlags.js';
import { INTERRUPTED_EXIT_CODE, interruptedError, onInterruption } from './interruption.js';
import { namingStandardInput } from './standardInput.js';

/** Time for sf to store a session that it is about to get. */
const LAST_WAIT_MS = 3000;

type Said = { message: string; actions?: string[] };

/**
 * The edge through which all text leaves: nothing in it can make a terminal act. Names orgs as the user does, and breaks
 * long lines between words on a terminal. A log keeps them whole.
 */
export abstract class BulkloadCommand<T> extends SfCommand<T> {
  public override async init(): Promise<void> {
    // Until a command takes the signals over, it has nothing to finish.
    onInterruption('once', () => void this.catch(interruptedError()).catch(() => process.exit(INTERRUPTED_EXIT_CODE)));
    await super.init();
    // oclif ends by waiting for the output to drain. A closed pipe never does, and Node would then exit 13.
    process.stdout.on('error', () => process.stdout.emit('drain'));
    if (!this.jsonEnabled()) await learnAliases(this.argv);
  }

  /** An org flag asks the org about itself when it is parsed. */
  protected override parse: SfCommand<T>['parse'] = async (options, argv) =>
    despiteCutReplies(async () => super.parse(options, argv)).catch((error: Error) => Promise.reject(asBadFlag(error)));

  public override log(text = ''): void {
    super.log(fitted(withFileNames(printableView(text)), process.stdout.columns));
  }

  public override logToStderr(text = ''): void {
    super.logToStderr(fitted(printableView(text), process.stderr.columns));
  }

  /** JSON escapes only ASCII's controls. The others get escapes too, which read back the same. */
  public override logJson(json: Parameters<SfCommand<T>['logJson']>[0]): void {
    const text = JSON.stringify(json, null, 2);
    const safe = printableLines(
      JSON.stringify(json, (_, value: unknown) => (typeof value === 'string' ? namingStandardInput(value) : value), 2),
    );
    if (safe === text) super.logJson(json);
    else ux.stdout(safe);
  }

  public override warn(input: SfCommand.Warning): SfCommand.Warning {
    return super.warn(typeof input === 'string' ? withFileNames(printableLines(input)) : madePrintable(input));
  }

  /** Ctrl-C and Ctrl-D are a no. */
  public override async confirm(question: Parameters<SfCommand<T>['confirm']>[0]): Promise<boolean> {
    return super
      .confirm(madePrintable(question))
      .catch((error: Error) => (error.name === 'ExitPromptError' ? false : Promise.reject(error)));
  }

  protected override async catch(error: Error): Promise<never> {
    return super.catch(this.jsonEnabled() ? error : madePrintable(error));
  }

  protected override async finally(error: Error | undefined): Promise<unknown> {
    if (hasCallsIntoSf()) setTimeout(() => process.stdout.write('', () => process.exit()), LAST_WAIT_MS).unref();
    return super.finally(error);
  }
}

/** Paths are short only on a terminal: whoever reads a log may not know the working folder, and JSON has no need. */
function withFileNames(text: string): string {
  const named = namingStandardInput(text);
  return process.stdout.isTTY && !process.argv.includes('--json') ? withNearPaths(named, process.cwd()) : named;
}

/** Before sf adds its colours, so that none of the user's passes for one of those. */
function madePrintable<T extends Said>(said: T): T {
  const message = withFileNames(printableLines(said.message));
  if (message !== said.message) said.message = message;
  said.actions &&= said.actions.map(printableLines);
  return said;
}
