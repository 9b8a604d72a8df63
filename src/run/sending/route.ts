import { RowState, stateOf } from '../../model/outcome.js';
import type { Api } from '../../model/plan.js';
import type { Pass } from '../../rows/rounds/pass.js';
import type { Selection } from '../../rows/rounds/roundPicker.js';
import { sameName } from '../../salesforce/describe.js';
import type { LoadSpec, Send } from '../../transport/transport.js';
import type { RunContext } from '../context.js';
import { messages } from '../messages.js';
import { isDuplicate, isGovernorLimit } from '../outcomes/rowErrors.js';
import { within } from '../trial.js';
import { chooseApi, refuseUnfitApi } from './chooseApi.js';
import { allowsDuplicates, isAllowedDuplicate, versionFault } from './duplicates.js';
import { loadSpecOf } from './loadSpec.js';

/** One round's rows, and the way they go. */
export type Leg = {
  selection: Selection;
  api?: Api;
  send: Send;
  /** The rows that are left go by another API, and so in another round. */
  isOver(): boolean;
  /** True when rows that failed with `error` stay pending, to go by another API. */
  diverts(rows: number[], error: string): boolean;
};

/** Which API each round of a pass goes by. That changes when the org shows that the rows need the other kind. */
export class Route {
  private readonly sends = new Map<string, Send>();
  /** Rows that a duplicate rule has stopped, and that REST may save. */
  private readonly alerted: Set<number>;
  private isBulkRefused = false;
  private rounds = 0;
  /** Whether the round leaves some rows of its records for later, which is known once it is prepared. */
  private splitsRecords = (): boolean => false;

  private constructor(
    private readonly context: RunContext,
    private readonly pass: Pass,
    private readonly spec: LoadSpec,
    private api: Api | undefined,
  ) {
    this.alerted = new Set(
      allowsDuplicates(pass, context.org) ? pass.rows.outcomes.rowsLastFailedWith(isDuplicate) : [],
    );
  }

  public static async of(context: RunContext, pass: Pass): Promise<Route> {
    const { org } = context;
    // A resume or a retry may change what was admitted. It cannot change the API version, so that must not stop it.
    refuseUnfitApi(pass);
    const fault = versionFault(pass, org);
    if (fault) context.store.note(fault.message);
    return new Route(context, pass, await loadSpecOf(pass, org.client), await chooseApi(pass, org));
  }

  /** Steps on one object go in the order of the plan. */
  private readonly isWrittenAgain = (): boolean => {
    const { index, step } = this.pass.rows;
    const later = this.context.store.record.plan.steps.slice(index + 1);
    return this.splitsRecords() || later.some(({ object }) => sameName(object, step.object));
  };

  /** Alerted rows go first, in a round of their own. */
  public legFor(due: Selection, isTrial: boolean): Leg {
    const { api, alerted } = this;
    // A trial, or a round after the first, may take a record's rows a few at a time. A row that failed may be retried.
    const mayTakeSome = this.rounds++ > 0 || isTrial;
    const hasFailed = (row: number): boolean => stateOf(this.pass.rows.outcomes.byRow[row]) === RowState.failed;
    let splits: boolean | undefined;
    this.splitsRecords = () =>
      (splits ??= due.repeats.values().some(({ rows }) => mayTakeSome || rows.some(hasFailed)));
    const selection = api !== 'rest' && alerted.size > 0 ? within(alerted, due) : undefined;
    if (selection)
      return { selection, api: 'rest', send: this.sendBy('alerted'), isOver: () => false, diverts: () => false };
    const diverts = (rows: number[], error: string): boolean => {
      if (api === 'rest') return isGovernorLimit(error) && this.leaveRest('note.governorLimit');
      if (!isAllowedDuplicate(this.pass, this.context.org, error)) return false;
      for (const row of rows) alerted.add(row);
      return true;
    };
    return { selection: due, api, send: this.sendBy(api), isOver: () => this.api !== api, diverts };
  }

  private sendBy(way: Api | 'alerted' | undefined): Send {
    const api = way === 'alerted' ? 'rest' : way;
    // A user who names an API gets its refusals.
    const mayLeaveRest = way !== 'alerted' && this.pass.rows.step.api === undefined;
    const handOver = (reason: string): boolean =>
      api === 'rest' ? mayLeaveRest && this.leaveRest('note.restRefused', reason) : !api && this.leaveBulk();
    const send =
      this.sends.get(String(way)) ??
      this.context.transport.open({
        ...this.spec,
        api,
        allowsDuplicates: api === 'rest' && allowsDuplicates(this.pass, this.context.org),
        handOver,
        isWrittenAgain: this.isWrittenAgain,
      });
    this.sends.set(String(way), send);
    return send;
  }

  private leaveRest(note: string, ...reason: string[]): boolean {
    if (this.isBulkRefused) return false;
    if (this.api === 'rest') this.context.store.note(messages.getMessage(note, [this.spec.step.name, ...reason]));
    this.api = undefined;
    return true;
  }

  private leaveBulk(): boolean {
    if (this.spec.hasFiles || this.spec.operation === 'hardDelete') return false;
    this.context.store.note(messages.getMessage('note.bulkRefused', [this.spec.step.name, this.spec.object]));
    [this.api, this.isBulkRefused] = ['rest', true];
    return true;
  }
}
