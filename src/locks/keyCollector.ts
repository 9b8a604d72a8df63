import type { RoundRecords } from '../rows/current/roundRecords.js';
import type { Pass } from '../rows/rounds/pass.js';
import type { RoundStage, RoundScope, Line } from '../rows/rounds/roundStage.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Field } from '../salesforce/describe.js';
import { shownText } from '../source/typedCell.js';
import { fetchGrandparents } from './grandparents.js';
import { KeyColumn } from './keyColumn.js';
import { GROUP_MEMBERSHIP_KEY } from './keys.js';
import type { LockPlan, Reason } from './lockPlan.js';
import type { PossibleLock } from './possibleLocks.js';
import { newTaskLocks } from './rules.js';

/** One way in which rows lock records. */
export type LockColumn = {
  /** A field, a path such as OpportunityId.AccountId, or a column of the file. */
  name: string;
  reason: Reason | 'ownRecord' | 'groupMembership';
  /** The lookup whose targets are locked. */
  field?: Field;
  /** The keys are of the parents that the records have now, not of those that the file names. */
  isCurrent?: boolean;
  keys: Int32Array;
  /** Where the plan keeps them: the Id or value behind each key. */
  names?: Map<number, string>;
};

/** Gathers the lock keys of a round's lines: from their values, from the records' current parents, and from those parents'. */
export class KeyCollector implements RoundStage {
  /** The fields whose current values it needs, since changing a record locks the parents that it has now. */
  public readonly currentFields: string[];

  private readonly pass: Pass;
  /** What the lines say, by field. */
  private readonly named = new Map<string, KeyColumn>();
  private readonly fromValues: Array<{ place: number; column: KeyColumn }> = [];
  private readonly fromCells: Array<{ place: number; column: KeyColumn }>;
  private readonly current = new Map<string, KeyColumn>();
  private fromRecord: Array<{ place: number; column: KeyColumn; named?: KeyColumn }> = [];
  private readonly locksAnything: (values: string[]) => boolean = () => true;

  public constructor(
    { pass, slots }: RoundScope,
    private readonly plan: LockPlan,
  ) {
    this.pass = pass;
    const { keepsNames: keepsAllNames = false } = plan;
    const { count, header, object } = pass.rows;
    const placeOf = (name: string): number => slots.findIndex(({ field }) => field.name === name);
    // For each field that locks, whether the Ids behind its keys are needed.
    const wanted = new Map(plan.sources.map(({ field, onward }) => [field.name, keepsAllNames || onward.length > 0]));
    if (plan.groupLock === 'ownerChange') wanted.set('OwnerId', false);
    if (plan.locksOwnRecord) wanted.set('Id', false);

    const { identity } = pass;
    // Keys that differ only in case are different rows here, but may be one record to the org.
    const mayCollide = identity && identity.field.name !== 'Id' && !identity.field.unique;
    for (const [name, keepsNames] of mayCollide ? [...wanted, [identity.field.name, false] as const] : wanted) {
      const place = placeOf(name);
      if (place < 0) continue;
      const slot = slots[place];
      const by =
        slot.byExternalId ?? (slot.field === identity?.field && mayCollide ? { object, by: slot.field } : undefined);
      const column = new KeyColumn(count, { keepsNames, scope: by && `${by.object.name}.${by.by.name}` });
      this.named.set(name, column);
      this.fromValues.push({ place, column });
    }
    this.fromCells = plan.columns.map((place) => ({
      place,
      column: new KeyColumn(count, { keepsNames: keepsAllNames, scope: header[place].toLowerCase() }),
    }));

    if (identity?.field.name === 'Id') wanted.delete('Id');
    if (identity) for (const [name, keepsNames] of wanted) this.current.set(name, new KeyColumn(count, { keepsNames }));
    this.currentFields = [...this.current.keys()];
    if (object.name === 'Task' && pass.operation === 'insert') {
      const [status, due] = [placeOf('Status'), placeOf('ActivityDate')];
      this.locksAnything = (values) => newTaskLocks(values[status] ?? '', values[due] ?? '');
    }
  }

  public readFrom(records: RoundRecords): void {
    // Most records keep their parents, which only an analysis needs to hear.
    const namedOf = (name: string): KeyColumn | undefined => (this.plan.keepsNames ? undefined : this.named.get(name));
    this.fromRecord = [...this.current]
      .map(([name, column]) => ({ place: records.placeOf(name), column, named: namedOf(name) }))
      .filter(({ place }) => place >= 0);
  }

  public take({ row, values, cells, likelyRecord }: Line): boolean {
    if (this.locksAnything(values)) for (const { place, column } of this.fromValues) column.set(row, values[place]);
    for (const { place, column } of this.fromCells) column.set(row, shownText(cells[place]));
    if (likelyRecord)
      for (const { place, column, named } of this.fromRecord) column.set(row, likelyRecord[place], named);
    return true;
  }

  public async finish(org: ConnectedOrg): Promise<{ lockColumns: LockColumn[]; possibleLocks: PossibleLock[] }> {
    const { current } = this;
    const columnsOf = (name: string): KeyColumn[] =>
      [this.named.get(name), current.get(name)].filter((column) => column?.isEmpty === false) as KeyColumn[];
    const lockColumns: LockColumn[] = [];
    const possibleLocks: PossibleLock[] = [];
    const add = (about: Omit<LockColumn, 'keys'>, columns: Array<Pick<KeyColumn, 'keys' | 'names'>>): void => {
      for (const column of columns)
        lockColumns.push({
          ...about,
          keys: column.keys,
          names: column.names,
          isCurrent: column === current.get(about.name),
        });
    };

    for (const source of this.plan.sources) {
      const { field, reason } = source;
      const columns = columnsOf(field.name);
      if (columns.length === 0) continue;
      if (reason === 'suspect') possibleLocks.push({ name: field.name, keys: () => columns.map(({ keys }) => keys) });
      else if (reason) add({ name: field.name, reason, field }, columns);
      for (const onward of await fetchGrandparents(org, source, columns)) {
        if (onward.reason === 'suspect') possibleLocks.push({ name: onward.name, keys: onward.keys });
        else
          add(
            onward,
            onward.keys().map((keys) => ({ keys, names: onward.names })),
          );
      }
    }
    for (const { place, column } of this.fromCells)
      add({ name: this.pass.rows.header[place], reason: 'lockOn' }, [column]);
    for (const name of new Set(['Id', this.pass.identity?.field.name ?? 'Id']))
      add({ name, reason: 'ownRecord' }, columnsOf(name));
    const groupKeys = this.groupLockKeys(current.get('OwnerId'));
    if (groupKeys?.includes(GROUP_MEMBERSHIP_KEY))
      add(
        { name: this.plan.groupLock === 'always' ? this.pass.rows.object.name : 'OwnerId', reason: 'groupMembership' },
        [{ keys: groupKeys }],
      );
    return { lockColumns, possibleLocks };
  }

  private groupLockKeys(currentOwners: KeyColumn | undefined): Int32Array | undefined {
    if (this.plan.groupLock === 'always') return new Int32Array(this.pass.rows.count).fill(GROUP_MEMBERSHIP_KEY);
    const owners = this.named.get('OwnerId')?.keys;
    if (!this.plan.groupLock || !owners) return undefined;
    return currentOwners?.keys.map((owner, row) =>
      owner !== 0 && owners[row] !== 0 && owners[row] !== owner ? GROUP_MEMBERSHIP_KEY : 0,
    );
  }
}
