import type { LockColumn } from '../locks/keyCollector.js';
import { KeyColumn } from '../locks/keyColumn.js';
import { pointsAtData } from '../locks/rules.js';
import { countWhere } from '../model/counting.js';
import { readRound } from '../rows/current/readRound.js';
import { findParents } from '../rows/references/findParents.js';
import { fillingValues } from '../rows/rounds/fillValues.js';
import { scopeOf, type Line, passThrough } from '../rows/rounds/roundStage.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed } from '../salesforce/describe.js';
import type { StepPreview } from './preview.js';
import { standIn } from './standIns.js';

type Keys = Pick<LockColumn, 'keys' | 'names'>;

/** The records that a step's rows point at through one field: those that the file names, and those that they have now. */
export type Lookup = { field: Field; lockReason?: LockColumn['reason']; named?: Keys; current?: Keys };

/** A record that rows point at. `added` counts the rows that do not point at it yet. */
export type Target = { id: string; rows: number; added: number };

export const isOwner = ({ field }: Pick<Lookup, 'field'>): boolean => field.name === 'OwnerId';

/** The locking lookups come from the preparation. Owners and the other lookups, which a run has no need of, take a pass. */
export async function lookupsOf(step: StepPreview, org: ConnectedOrg): Promise<Lookup[]> {
  const direct = step.round.lockColumns.filter(({ name, field }) => field?.name === name);
  const locking = [...Map.groupBy(direct, ({ name }) => name).values()].map((columns): Lookup => ({
    field: columns[0].field as Field,
    lockReason: columns[0].reason,
    named: columns.find(({ isCurrent }) => !isCurrent),
    current: columns.find(({ isCurrent }) => isCurrent),
  }));
  const others = new Set(step.rows.columns.map(({ field }) => field).filter(pointsAtData));
  const owner = fieldNamed(step.rows.object, 'OwnerId');
  const isLoaded = step.rows.columns.some(({ field }) => field === owner);
  // Which of an upsert's rows make a record, and so go to the running user, shows in their having no owner yet.
  if (owner && (isLoaded || step.rows.step.operation === 'upsert')) others.add(owner);
  for (const { field } of locking) others.delete(field);
  return [...locking, ...(others.size > 0 ? await readLookups(step, [...others], org) : [])];
}

/** The lines of an upsert that match no record. */
export async function countUnmatched(step: StepPreview, org: ConnectedOrg): Promise<number> {
  const [{ current }] = await readLookups(step, [fieldNamed(step.rows.object, 'Id') as Field], org);
  return countWhere(step.round.work.rows, (row) => !current?.keys[row]);
}

async function readLookups({ rows, round }: StepPreview, fields: Field[], org: ConnectedOrg): Promise<Lookup[]> {
  const { identity } = rows;
  const columns = [identity ?? [], rows.columns.filter(({ field }) => fields.includes(field))].flat();
  const pass = { ...round.pass, columns };
  const selection = { firstRows: round.work.rows.slice(), repeats: new Map(), isCut: () => false };
  const scope = scopeOf(pass, selection, org, () => true);
  const named = scope.slots
    .map(({ field }, place) => ({ field, place }))
    .filter(({ field }) => fields.includes(field))
    .map((slot) => ({ ...slot, column: new KeyColumn(rows.count, { keepsNames: true }) }));
  const resolvers = await findParents(scope, standIn);
  const reading = { fields: fields.map(({ name }) => name), compares: false, keepsOld: false };
  const records = await readRound(scope, resolvers, reading);
  const current = fields.map(({ type }) => records && new KeyColumn(rows.count, { keepsNames: type === 'reference' }));
  const take = (line: Line): boolean => {
    for (const { place, column } of named) column.set(line.row, line.values[place]);
    fields.forEach(({ name }, place) => current[place]?.set(line.row, records?.valueOf(line, name) ?? ''));
    return true;
  };
  await passThrough([records ?? [], fillingValues(scope, resolvers), { take }].flat(), scope);
  records?.dispose();

  return fields.map((field, place) => ({
    field,
    named: named.find((each) => each.field === field)?.column,
    current: current[place],
  }));
}

/** The heaviest first. A row that moves counts for both of its parents, since it locks both. */
export function targetsOf({ named, current }: Lookup, rows: Uint32Array): Target[] {
  const targets = new Map<number, Target>();
  const add = (key: number, column: Keys | undefined, added: number): void => {
    let target = targets.get(key);
    if (!target) targets.set(key, (target = { id: column?.names?.get(key) ?? '', rows: 0, added: 0 }));
    target.rows++;
    target.added += added;
  };
  for (const row of rows) {
    const now = current?.keys[row] ?? 0;
    const next = named?.keys[row] ?? 0;
    if (now !== 0) add(now, current, 0);
    if (next !== 0 && next !== now) add(next, named, 1);
  }
  return [...targets.values()].sort((one, other) => other.rows - one.rows);
}
