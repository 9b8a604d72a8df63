import { ux } from '@oclif/core';
import { SfCommand } from '@salesforce/sf-plugins-core';
import { withNearPaths } from '../output/nearPaths.js';
import { learnAliases } from '../output/orgName.js';
import { printableLines, printableView } from '../output/safeText.js';
import { fitted } from '../output/wrap.js';
import { despiteCutReplies } from '../salesforce/cutReplies.js';
import { asBadFlag } from './badFlags.js';

type Said = { message: string; actions?: string[] };

/**
 * The edge through which all text leaves: nothing in it can make a terminal act. Names orgs as the user does, and breaks
 * long lines between words on a terminal. A log keeps them whole.
 */
export abstract class BulkloadCommand<T> extends SfCommand<T> {
  public override async init(): Promise<void> {
    await super.init();
    if (!this.jsonEnabled()) await learnAliases(this.argv);
  }

  /** An org flag asks the org about itself when it is parsed. */
  protected override parse: SfCommand<T>['parse'] = async (options, argv) =>
    despiteCutReplies(async () => super.parse(options, argv)).catch((error: Error) => Promise.reject(asBadFlag(error)));

  public override log(text = ''): void {
    super.log(fitted(shortOnTerminal(printableView(text)), process.stdout.columns));
  }

  public override logToStderr(text = ''): void {
    super.logToStderr(fitted(printableView(text), process.stderr.columns));
  }

  /** JSON escapes only ASCII's controls. The others get escapes too, which read back the same. */
  public override logJson(json: Parameters<SfCommand<T>['logJson']>[0]): void {
    const text = JSON.stringify(json, null, 2);
    const safe = printableLines(text);
    if (safe === text) super.logJson(json);
    else ux.stdout(safe);
  }

  public override warn(input: SfCommand.Warning): SfCommand.Warning {
    return super.warn(typeof input === 'string' ? shortOnTerminal(printableLines(input)) : madePrintable(input));
  }

  public override async confirm(question: Parameters<SfCommand<T>['confirm']>[0]): Promise<boolean> {
    return super.confirm(madePrintable(question));
  }

  protected override async catch(error: Error): Promise<never> {
    return super.catch(this.jsonEnabled() ? error : madePrintable(error));
  }
}

/** Whoever reads a log may not know the working folder, and JSON has no need to be short. */
const shortOnTerminal = (text: string): string =>
  process.stdout.isTTY && !process.argv.includes('--json') ? withNearPaths(text, process.cwd()) : text;

/** Before sf adds its colours, so that none of the user's passes for one of those. */
function madePrintable<T extends Said>(said: T): T {
  const message = shortOnTerminal(printableLines(said.message));
  if (message !== said.message) said.message = message;
  said.actions &&= said.actions.map(printableLines);
  return said;
}
