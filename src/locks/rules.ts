import { isDelete, type Operation } from '../model/plan.js';
import { type Field, fieldNamed, type ObjectDescribe, type OrgSchema } from '../salesforce/describe.js';

export type LockReason = 'standard' | 'masterDetail' | 'requiredLookup' | 'restrictedLookup';

/** Saving a row locks the record that `field` points at. */
export type LockRule = { field: Field; reason: LockReason };

const ACTIVITY = ['WhoId', 'WhatId', 'AccountId'];

/** What Salesforce says of these outranks describe, which shows a lookup's lock only where it cascades. */
const STANDARD_LOCKS: Record<string, string[] | undefined> = {
  Account: [],
  AccountContactRelation: ['AccountId', 'ContactId'],
  AccountTeamMember: ['AccountId'],
  CampaignMember: ['CampaignId'],
  Case: ['AccountId', 'ContactId'],
  CaseTeamMember: ['ParentId'],
  Contact: ['AccountId'],
  Event: ACTIVITY,
  Opportunity: ['AccountId'],
  OpportunityContactRole: ['OpportunityId'],
  OpportunityLineItem: ['OpportunityId'],
  OpportunityTeamMember: ['OpportunityId'],
  PricebookEntry: [],
  Task: ACTIVITY,
};

/** The objects whose Account an activity locks too. */
const ACTIVITY_PARENTS = ['Contact', 'Opportunity', 'Case'];

const GROUP_OBJECTS = /^(UserRole|Group|GroupMember|Territory2?|UserTerritory(2Association)?)$/;

/** Naming one of these does not lock it. */
const SETUP_OBJECTS = /^(User|Group|RecordType|Profile|UserRole|BusinessHours|Pricebook2)$/;

export const pointsAtData = (field: Field): boolean =>
  field.type === 'reference' && field.referenceTo.some((object) => !SETUP_OBJECTS.test(object));

/** A polymorphic lookup can point at hundreds of objects, and cascades from all that it belongs to alike. */
const MOST_PARENTS_TO_ASK = 3;

/** A standard child's cascade shows only in its parent's describe, so this fetches those that can tell. */
export async function findLockRules(
  object: ObjectDescribe,
  operation: Operation,
  schema: OrgSchema,
): Promise<LockRule[]> {
  const doubtful = knownLocks(object)
    ? []
    : object.fields.filter((field) => !field.custom && field.createable && pointsAtData(field));
  const names = doubtful.flatMap(({ referenceTo }) =>
    referenceTo.includes('Account')
      ? 'Account'
      : referenceTo.filter((name) => !SETUP_OBJECTS.test(name)).slice(0, MOST_PARENTS_TO_ASK),
  );
  const parents = await Promise.all([...new Set(names)].map(async (name) => (await schema.find(name)) ?? []));
  return lockRules(object, operation, parents.flat());
}

/** The rules that `object` shows itself, and those that `parents` show of it. */
export function lockRules(object: ObjectDescribe, operation: Operation, parents: ObjectDescribe[] = []): LockRule[] {
  const cascading = parents
    .filter(({ name }) => name !== object.name)
    .flatMap(({ childRelationships }) => childRelationships)
    .flatMap(({ childSObject, cascadeDelete, field }) => (cascadeDelete && childSObject === object.name ? field : []));
  return object.fields.flatMap((field) => {
    const reason = field.type === 'reference' ? reasonToLock(object, field, operation, cascading) : undefined;
    return reason ? [{ field, reason }] : [];
  });
}

const knownLocks = ({ name }: ObjectDescribe): string[] | undefined =>
  name.endsWith('Share') ? ['ParentId', name.replace(/Share$/, 'Id')] : STANDARD_LOCKS[name];

function reasonToLock(
  object: ObjectDescribe,
  field: Field,
  operation: Operation,
  cascading: string[],
): LockReason | undefined {
  if (typeof field.relationshipOrder === 'number') return 'masterDetail';
  if (!field.custom) {
    const cascades = (field.cascadeDelete || cascading.includes(field.name)) && pointsAtData(field);
    return (knownLocks(object)?.includes(field.name) ?? cascades) ? 'standard' : undefined;
  }
  if (isDelete(operation) || !pointsAtData(field)) return undefined;
  if (!field.nillable) return 'requiredLookup';
  return field.restrictedDelete || field.cascadeDelete ? 'restrictedLookup' : undefined;
}

const isActivity = (object: ObjectDescribe): boolean => STANDARD_LOCKS[object.name] === ACTIVITY;

/** The objects through which a lock on `field` may pass on. */
export const lockCarriers = (object: ObjectDescribe, field: Field): string[] =>
  isActivity(object)
    ? field.referenceTo.filter((name) => ACTIVITY_PARENTS.includes(name))
    : field.referenceTo.length === 1
      ? field.referenceTo
      : [];

/** The fields of `parent` whose records are locked too when a row of `object` locks that parent. */
export async function onwardLocks(
  object: ObjectDescribe,
  rule: LockRule,
  parent: ObjectDescribe,
  schema: OrgSchema,
): Promise<Field[]> {
  if (isActivity(object) || object.name === 'OpportunityLineItem')
    return [fieldNamed(parent, 'AccountId') ?? []].flat();
  // A roll-up saves the master, which then takes the locks of any update.
  const rollsUp =
    rule.reason === 'masterDetail' && parent.fields.some((field) => field.calculated && !field.calculatedFormula);
  return rollsUp ? (await findLockRules(parent, 'update', schema)).map(({ field }) => field) : [];
}

/** A new Task locks its parents only if it is open and has a due date. */
export const newTaskLocks = (status: string, activityDate: string): boolean =>
  activityDate !== '' && activityDate !== '#N/A' && status.toLowerCase() !== 'completed';

export const takesGroupLock = (object: ObjectDescribe, operation: Operation, fields: Field[]): boolean =>
  GROUP_OBJECTS.test(object.name) ||
  (object.name === 'User' && (operation !== 'update' || fields.some(({ name }) => name === 'UserRoleId')));

/** Unknown counts as private, which is slow but safe. */
export const ownerChangeTakesGroupLock = (sharingModel: string | undefined): boolean =>
  sharingModel === undefined || sharingModel === 'Private' || sharingModel === 'None';
