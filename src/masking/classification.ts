import { unlessRefused } from '../model/errors.js';
import type { OrgClient } from '../salesforce/client.js';
import { type Field, holdsPersonAccounts, type ObjectDescribe } from '../salesforce/describe.js';
import { query, soqlText } from '../salesforce/query.js';

const PERSONAL = /PII|Personal|GDPR|CCPA|COPPA|HIPAA|PCI/i;

/** Tells which fields the org classifies as personal. Undefined when it will not say. */
export async function classificationOf(
  client: OrgClient,
  object: ObjectDescribe,
): Promise<((field: Field) => boolean) | undefined> {
  const [own, ofContact] = await Promise.all([
    personalFields(client, object.name),
    holdsPersonAccounts(object) ? personalFields(client, 'Contact') : new Set<string>(),
  ]);
  if (!own || !ofContact) return undefined;
  // A name or an address is classified as a whole, and a person account's own fields as the contact's.
  const isClassified = (name: string): boolean =>
    own.has(name) || (/^Person|__pc$/.test(name) && ofContact.has(name.replace(/^Person/, '').replace(/__pc$/, '__c')));
  return (field) =>
    isClassified(field.name) || isClassified((field as { compoundFieldName?: string }).compoundFieldName ?? '');
}

async function personalFields(client: OrgClient, object: string): Promise<Set<string> | undefined> {
  const soql = `SELECT QualifiedApiName, ComplianceGroup FROM FieldDefinition WHERE EntityDefinition.QualifiedApiName = ${soqlText(object)}`;
  type Definition = { QualifiedApiName: string; ComplianceGroup: string | null };
  const fields = await unlessRefused(query<Definition>(client, soql, 'tooling/query'));
  // Every object has fields, so an empty answer hides them.
  if (!fields?.length) return undefined;
  return new Set(fields.flatMap((field) => (PERSONAL.test(field.ComplianceGroup ?? '') ? field.QualifiedApiName : [])));
}
