import { SfCommand } from '@salesforce/sf-plugins-core';
import { learnAliases } from '../output/orgName.js';
import { fitted } from '../output/wrap.js';
import { despiteCutReplies } from '../salesforce/cutReplies.js';

/** Names orgs as the user does, and breaks long lines between words on a terminal. A log keeps them whole. */
export abstract class BulkloadCommand<T> extends SfCommand<T> {
  public override async init(): Promise<void> {
    await super.init();
    if (!this.jsonEnabled()) await learnAliases(this.argv);
  }

  /** An org flag asks the org about itself when it is parsed. */
  protected override parse: SfCommand<T>['parse'] = async (options, argv) =>
    despiteCutReplies(async () => super.parse(options, argv));

  public override log(text = ''): void {
    super.log(fitted(text, process.stdout.columns));
  }

  public override logToStderr(text = ''): void {
    super.logToStderr(fitted(text, process.stderr.columns));
  }
}
