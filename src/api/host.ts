import { type Connection, Messages } from '@salesforce/core';
import type { MigrationQuestion } from '../migration/provider.js';
import type { CleanQuestion } from '../run/clean.js';
import type { ChangeQuestion } from '../run/consent.js';
import type { EditedQuestion } from '../run/editedInputs.js';
import type { EraseQuestion } from '../run/erasing.js';
import type { Host, LoaderEvent } from '../run/host.js';
import type { PlanProvider } from '../run/planProvider.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { explained } from '../store/faults.js';
import type { OrgLogin, RunRecord } from '../store/runRecord.js';
import { StateFolder } from '../store/stateFolder.js';
import type { UndoQuestion } from '../undo/summary.js';
import { connectionTo } from './orgOfRun.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
export const messages = Messages.loadMessages('sf-plugin-bulkload', 'api');

/** Somebody has edited these files, which a call is about to write again. */
export type ReplaceQuestion = { type: 'replace'; paths: string[] };

export type Question =
  ChangeQuestion | MigrationQuestion | CleanQuestion | ReplaceQuestion | UndoQuestion | EraseQuestion | EditedQuestion;

export type LoaderOptions = {
  /** The org to work with. Without it, a stored run finds its own among sf's logins. */
  connection?: Connection;
  /** Default: SF_BULKLOAD_DIR, or `bulkload` in sf's state folder. */
  stateDir?: string;
  /** Stops a run so that it can be resumed, and makes any other call reject. */
  signal?: AbortSignal;
  onEvent?: (event: LoaderEvent) => void;
  /** Without it, a call that would have to ask rejects, unless it is given `noPrompt` or `force`. */
  confirm?: (question: Question) => Promise<boolean>;
  /** How long the org may keep failing before work stops. Default: SF_BULKLOAD_PATIENCE, or 120. */
  patienceSeconds?: number;
  /** How long the program takes to start, for estimates to include. Default: 0. */
  startSeconds?: number;
};

/** What one call of the API works with. Features are loaded when they are needed, so that `status` starts at once. */
export class CallHost implements Host {
  public readonly state: StateFolder;
  public readonly signal: LoaderOptions['signal'];
  public readonly onEvent: LoaderOptions['onEvent'];
  public readonly confirm: LoaderOptions['confirm'];
  /** What only the call that starts a load is given. */
  public given: { source?: Connection; provider?: PlanProvider; isForcing?: boolean } = {};
  public startMs = 0;
  private readonly calledAt = performance.now();
  private readonly closers: Array<() => void> = [];

  public constructor(private readonly options: LoaderOptions) {
    this.state = new StateFolder(options.stateDir);
    ({ signal: this.signal, onEvent: this.onEvent, confirm: this.confirm } = options);
  }

  public get orgId(): string | undefined {
    return this.options.connection?.getAuthInfoFields().orgId;
  }

  /** The call's code is loaded. Said before anything is asked, since the wait for an answer is no part of an estimate. */
  public markStart(): void {
    this.startMs = (this.options.startSeconds ?? 0) * 1000 + performance.now() - this.calledAt;
  }

  /** Closes what `work` has opened in the state folder, and puts that folder's faults in the user's words. */
  public async call<T>(work: (host: this) => T | Promise<T>): Promise<T> {
    try {
      return await work(this);
    } catch (error) {
      throw explained(error, this.state.path);
    } finally {
      for (const close of this.closers.splice(0)) close();
      this.state.close();
    }
  }

  /** The same, for work that ends with the signal's reason. A run stops in its own way instead. */
  public async untilAborted<T>(orgs: ConnectedOrg[], work: () => Promise<T>): Promise<T> {
    const abort = (): void => orgs.forEach(({ client }) => client.abort(this.signal?.reason as Error));
    this.signal?.throwIfAborted();
    this.signal?.addEventListener('abort', abort);
    return work().finally(() => this.signal?.removeEventListener('abort', abort));
  }

  public async connect(
    connection: Connection | undefined = this.options.connection,
    apiVersion?: string,
  ): Promise<ConnectedOrg> {
    if (!connection) throw messages.createError('error.noConnection');
    const { connect } = await import('../salesforce/connect.js');
    const { patienceSeconds, onEvent } = this.options;
    const onTrouble = (reason: string): void => onEvent?.({ type: 'trouble', reason });
    return connect(connection, { apiVersion, patienceMs: patienceSeconds && patienceSeconds * 1000, onTrouble });
  }

  public readonly orgOf: Host['orgOf'] = async ({ id, record }) =>
    this.connectTo(record.org, id, this.options.connection);

  public async providerOf({ plan, undo }: RunRecord): Promise<PlanProvider> {
    if (undo)
      return (await import('../undo/provider.js')).undoProvider({
        onEvent: this.onEvent,
        confirm: this.confirm,
        isForcing: this.given.isForcing,
        providerOf: async (record) => this.providerOf(record),
        defer: (close) => this.closers.push(close),
      });
    if (plan.dataset) return (await import('../dataset/provider.js')).datasetProvider(this);
    if (!plan.migration) return this.given.provider ?? (await import('../run/planProvider.js')).plannedSteps();
    return (await import('../migration/provider.js')).migrationProvider({
      onEvent: this.onEvent,
      confirm: this.confirm,
      sourceOf: async ({ id, record }) => this.connectTo(record.source as OrgLogin, id, this.given.source),
    });
  }

  /** For files that somebody has edited. */
  public confirmReplacing(force = false): (paths: string[]) => Promise<boolean> {
    return async (paths) => force || ((await this.confirm?.({ type: 'replace', paths })) ?? false);
  }

  private async connectTo(org: OrgLogin, runId: string, given?: Connection): Promise<ConnectedOrg> {
    return this.connect(await connectionTo(org, runId, given), org.apiVersion);
  }
}
