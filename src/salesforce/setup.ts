import { unlessRefused } from '../model/errors.js';
import type { OrgClient } from './client.js';
import type { ObjectSummary } from './describe.js';
import { query, soqlText } from './query.js';

// Each of these gives undefined, never "none", when the user may not ask or the org cannot answer.

export type Trigger = { Name: string; NamespacePrefix: string | null } & Record<
  `Usage${'Before' | 'After'}${'Insert' | 'Update' | 'Delete'}`,
  boolean
>;

export type Flow = { ApiName: string; Label: string; TriggerType: string | null; RecordTriggerType: string | null };

const TRIGGER_FIELDS =
  'Name, NamespacePrefix, UsageBeforeInsert, UsageAfterInsert, UsageBeforeUpdate, UsageAfterUpdate, UsageBeforeDelete, UsageAfterDelete';

const answers = new WeakMap<OrgClient, Map<string, Promise<unknown[] | undefined>>>();

/** Setup does not change during a command, so each question is asked once. */
async function ask<T>(client: OrgClient, soql: string, api?: 'tooling/query'): Promise<T[] | undefined> {
  const known = answers.get(client) ?? new Map<string, Promise<unknown[] | undefined>>();
  answers.set(client, known);
  if (!known.has(soql)) known.set(soql, unlessRefused(query<T>(client, soql, api, { optional: true })));
  return known.get(soql) as Promise<T[] | undefined>;
}

const entityOf = async (client: OrgClient, object: string, field: string): Promise<string | undefined> =>
  (
    await ask<Record<string, string | null>>(
      client,
      `SELECT ${field} FROM EntityDefinition WHERE QualifiedApiName = ${soqlText(object)}`,
    )
  )?.[0]?.[field] ?? undefined;

/** `TableEnumOrId` may hold a custom object's name or its Id. `select` ends where the condition on it goes. */
async function askByTable<T>(
  client: OrgClient,
  object: string,
  select: string,
  api?: 'tooling/query',
): Promise<T[] | undefined> {
  const byName = await ask<T>(client, `${select} TableEnumOrId = ${soqlText(object)}`, api);
  if (byName?.length !== 0 || !object.endsWith('__c')) return byName;
  const id = await entityOf(client, object, 'DurableId');
  return id ? ask<T>(client, `${select} TableEnumOrId = ${soqlText(id)}`, api) : byName;
}

export const activeTriggers = async (client: OrgClient, object: string): Promise<Trigger[] | undefined> =>
  askByTable(client, object, `SELECT ${TRIGGER_FIELDS} FROM ApexTrigger WHERE Status = 'Active' AND`);

export const activeFlows = async (client: OrgClient, object: string): Promise<Flow[] | undefined> =>
  ask(
    client,
    `SELECT ApiName, Label, TriggerType, RecordTriggerType FROM FlowDefinitionView WHERE IsActive = true AND TriggerObjectOrEvent.QualifiedApiName = ${soqlText(object)}`,
  );

export async function validationRules(client: OrgClient, object: string): Promise<string[] | undefined> {
  const soql = `SELECT ValidationName, Active FROM ValidationRule WHERE EntityDefinition.QualifiedApiName = ${soqlText(object)}`;
  const rules = await ask<{ ValidationName: string; Active: boolean }>(client, soql, 'tooling/query');
  return rules?.filter(({ Active }) => Active).map(({ ValidationName }) => ValidationName);
}

/** Active or not: that would take a query for each. */
export async function workflowRules(client: OrgClient, object: string): Promise<string[] | undefined> {
  const select = 'SELECT Id, Name FROM WorkflowRule WHERE';
  return (await askByTable<{ Name: string }>(client, object, select, 'tooling/query'))?.map(({ Name }) => Name);
}

export async function duplicateRules(client: OrgClient, object: string): Promise<string[] | undefined> {
  const soql = `SELECT DeveloperName, IsActive FROM DuplicateRule WHERE SobjectType = ${soqlText(object)}`;
  const rules = await ask<{ DeveloperName: string; IsActive: boolean }>(client, soql);
  return rules?.filter(({ IsActive }) => IsActive).map(({ DeveloperName }) => DeveloperName);
}

/** The fields of `parent` that sum up `child`. Their type reads like "Roll-Up Summary (COUNT Invoice Line)". */
export async function rollUpSummaries(
  client: OrgClient,
  parent: string,
  child: ObjectSummary,
): Promise<string[] | undefined> {
  const soql = `SELECT QualifiedApiName, DataType FROM FieldDefinition WHERE EntityDefinition.QualifiedApiName = ${soqlText(parent)} AND DataType LIKE 'Roll-Up Summary%'`;
  const fields = await ask<{ QualifiedApiName: string; DataType: string }>(client, soql);
  const sumsChild = (type: string): boolean =>
    [undefined, child.label, child.labelPlural, child.name].includes(/\(\w+ (.+)\)$/.exec(type)?.[1]);
  return fields?.filter(({ DataType }) => sumsChild(DataType)).map(({ QualifiedApiName }) => QualifiedApiName);
}

export const sharingModel = async (client: OrgClient, object: string): Promise<string | undefined> =>
  entityOf(client, object, 'InternalSharingModel');
