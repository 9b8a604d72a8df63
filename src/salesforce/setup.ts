import type { OrgClient } from './client.js';
import { unlessRefused } from './errors.js';
import { query, soqlText } from './query.js';

// Each of these gives undefined, never "none", when the user may not ask.

export type Trigger = { Name: string; NamespacePrefix: string | null } & Record<
  `Usage${'Before' | 'After'}${'Insert' | 'Update' | 'Delete'}`,
  boolean
>;

export type Flow = { ApiName: string; Label: string; TriggerType: string | null; RecordTriggerType: string | null };

export const activeTriggers = async (client: OrgClient, object: string): Promise<Trigger[] | undefined> =>
  unlessRefused(
    query<Trigger>(
      client,
      `SELECT Name, NamespacePrefix, UsageBeforeInsert, UsageAfterInsert, UsageBeforeUpdate, UsageAfterUpdate, UsageBeforeDelete, UsageAfterDelete FROM ApexTrigger WHERE TableEnumOrId = ${soqlText(object)} AND Status = 'Active'`,
    ),
  );

export const activeFlows = async (client: OrgClient, object: string): Promise<Flow[] | undefined> =>
  unlessRefused(
    query<Flow>(
      client,
      `SELECT ApiName, Label, TriggerType, RecordTriggerType FROM FlowDefinitionView WHERE IsActive = true AND TriggerObjectOrEvent.QualifiedApiName = ${soqlText(object)}`,
    ),
  );

export async function sharingModel(client: OrgClient, object: string): Promise<string | undefined> {
  const soql = `SELECT InternalSharingModel FROM EntityDefinition WHERE QualifiedApiName = ${soqlText(object)}`;
  return (await unlessRefused(query<{ InternalSharingModel: string }>(client, soql)))?.[0]?.InternalSharingModel;
}
