import { Messages } from '@salesforce/core';
import type { Pass } from '../rows/rounds/pass.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed, type ObjectDescribe, sameName } from '../salesforce/describe.js';
import { activeFlows, activeTriggers, sharingModel } from '../salesforce/setup.js';
import {
  findLockRules,
  lockCarriers,
  type LockReason,
  onwardLocks,
  ownerChangeTakesGroupLock,
  pointsAtData,
  takesGroupLock,
} from './rules.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

export type Automation = 'some' | 'none' | 'unknown';

/** "suspect" is a record that automation may lock. A lookup with no reason only leads on to others. */
export type Reason = LockReason | 'throughParent' | 'lockOn' | 'suspect';

export type LockSource = {
  field: Field;
  reason?: Reason;
  onward: Array<{ parent: ObjectDescribe; field: Field; reason: Reason }>;
};

/** Everything that a pass's rows lock, or may lock. */
export type LockPlan = {
  sources: LockSource[];
  /** Columns of the file whose plain values the user asked to lock on. */
  columns: number[];
  /** Other rows may lock the very records that these change. */
  locksOwnRecord: boolean;
  groupLock?: 'always' | 'ownerChange';
  automation: Automation;
  /** A parent must be known by Id to be recognised under another name, or to be looked up. */
  needsId: (field: Field) => boolean;
  /** The Id or value behind every key is kept, which costs memory for each parent. */
  keepsNames?: boolean;
};

/** A smaller load is over before a lock could time out. */
const FEWEST_ROWS_TO_PROBE = 1000;

export async function planLocks(pass: Pass, org: ConnectedOrg, sharesRun: boolean): Promise<LockPlan> {
  const { object, step, count } = pass.rows;
  const loaded = pass.columns.map(({ field }) => field);
  const isLoaded = (field: Field): boolean => loaded.some(({ name }) => name === field.name);
  const rules = (await findLockRules(object, pass.operation, org.schema)).filter(
    ({ field }) => pass.operation !== 'insert' || isLoaded(field),
  );
  const sources: LockSource[] = rules.map((rule) => ({ ...rule, onward: [] }));
  const sourceOf = (field: Field): LockSource =>
    sources.find((source) => source.field.name === field.name) ?? sources[sources.push({ field, onward: [] }) - 1];
  const parentsOf = async (field: Field): Promise<ObjectDescribe[]> =>
    (await Promise.all(lockCarriers(object, field).map(async (name) => (await org.schema.find(name)) ?? []))).flat();

  for (const rule of rules) {
    for (const parent of await parentsOf(rule.field)) {
      for (const field of await onwardLocks(object, rule, parent, org.schema))
        sourceOf(rule.field).onward.push({ parent, field, reason: 'throughParent' });
    }
  }

  const columns: number[] = [];
  for (const name of step.lockOn ?? []) {
    const direct = pass.rows.columns.find(({ column }) => sameName(column, name))?.field ?? fieldNamed(object, name);
    const inFile = pass.rows.header.findIndex((column) => sameName(column, name));
    if (direct?.type === 'reference') sourceOf(direct).reason ??= 'lockOn';
    else if (inFile >= 0) columns.push(inFile);
    else {
      const { via, ...onward } = await pathTo(name, object, parentsOf);
      sourceOf(via).onward.push({ ...onward, reason: 'lockOn' });
    }
  }

  const isWorthProbing = count >= FEWEST_ROWS_TO_PROBE && !step.serial;
  const automation = isWorthProbing
    ? await probeAutomation(org, [object.name, ...rules.flatMap(({ field }) => lockCarriers(object, field))])
    : 'none';
  if (automation !== 'none') {
    for (const field of loaded.filter(pointsAtData)) sourceOf(field).reason ??= 'suspect';
    for (const { field: via, onward } of sources) {
      for (const parent of await parentsOf(via)) {
        const fields = parent.fields.filter(
          (field) =>
            pointsAtData(field) && (field.createable || field.custom) && !onward.some((known) => known.field === field),
        );
        onward.push(...fields.map((field) => ({ parent, field, reason: 'suspect' as const })));
      }
    }
  }

  const groupLock = await groupLockOf(pass, org);
  const targets = sources.flatMap(({ field, onward }) =>
    [field, ...onward.map((next) => next.field)].flatMap(({ referenceTo }) => referenceTo),
  );
  const hasOneName = (field: Field): boolean =>
    !sharesRun &&
    pass.operation === 'insert' &&
    sourceOf(field).onward.length === 0 &&
    field.referenceTo.every((target) => targets.indexOf(target) === targets.lastIndexOf(target));
  return {
    sources,
    columns,
    locksOwnRecord:
      pass.operation !== 'insert' &&
      (sharesRun ||
        sources.some(({ field, reason }) => reason !== 'suspect' && field.referenceTo.includes(object.name))),
    groupLock,
    automation,
    needsId: (field) =>
      field.name === 'OwnerId'
        ? groupLock === 'ownerChange'
        : sources.some((source) => source.field.name === field.name) && (automation !== 'none' || !hasOneName(field)),
  };
}

/** Reads a path such as AccountId.ParentId or Account.ParentId. */
async function pathTo(
  path: string,
  object: ObjectDescribe,
  parentsOf: (field: Field) => Promise<ObjectDescribe[]>,
): Promise<{ via: Field; parent: ObjectDescribe; field: Field }> {
  const [head, tail = ''] = path.split('.');
  const via = object.fields.find(
    ({ name, relationshipName }) => sameName(name, head) || sameName(relationshipName ?? '', head),
  );
  for (const parent of via?.type === 'reference' ? await parentsOf(via) : []) {
    const field = fieldNamed(parent, tail);
    if (via && field) return { via, parent, field };
  }
  throw messages.createError('error.unknownLockOn', [path, object.name]);
}

/** A parent's automation counts too, since a roll-up fires it. */
async function probeAutomation({ client }: ConnectedOrg, objects: string[]): Promise<Automation> {
  const answers = await Promise.all(
    [...new Set(objects)].flatMap((name) => [activeTriggers(client, name), activeFlows(client, name)]),
  );
  if (answers.some((answer) => answer?.length)) return 'some';
  return answers.includes(undefined) ? 'unknown' : 'none';
}

async function groupLockOf(
  { rows, operation, columns }: Pass,
  { client }: ConnectedOrg,
): Promise<LockPlan['groupLock']> {
  const fields = columns.map(({ field }) => field);
  if (takesGroupLock(rows.object, operation, fields)) return 'always';
  const mayChangeOwner = operation !== 'insert' && fields.some(({ name }) => name === 'OwnerId');
  return mayChangeOwner && ownerChangeTakesGroupLock(await sharingModel(client, rows.object.name))
    ? 'ownerChange'
    : undefined;
}
