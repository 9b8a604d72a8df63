import { Messages } from '@salesforce/core';
import { distance } from 'fastest-levenshtein';
import pLimit from 'p-limit';
import { OrgRefusal, unlessRefused } from '../model/errors.js';
import type { OrgClient } from './client.js';
import { differsByNamespace } from './namespaces.js';
import { soleCurrency } from './orgCurrency.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'salesforce');

export type Field = {
  name: string;
  label: string;
  type: string;
  length: number;
  precision: number;
  scale: number;
  custom: boolean;
  createable: boolean;
  updateable: boolean;
  nillable: boolean;
  defaultedOnCreate: boolean;
  defaultValue?: unknown;
  defaultValueFormula?: string | null;
  autoNumber?: boolean;
  calculated: boolean;
  calculatedFormula: string | null;
  filterable: boolean;
  nameField: boolean;
  externalId: boolean;
  idLookup: boolean;
  unique: boolean;
  caseSensitive: boolean;
  restrictedPicklist: boolean;
  picklistValues: Array<{ value: string; label: string | null; active: boolean; defaultValue?: boolean }>;
  referenceTo: string[];
  polymorphicForeignKey?: boolean;
  relationshipName: string | null;
  /** 0 or 1 on a master-detail field. */
  relationshipOrder: number | null;
  cascadeDelete: boolean;
  restrictedDelete: boolean;
};

export type ChildRelationship = {
  childSObject: string;
  field: string;
  relationshipName: string | null;
  cascadeDelete: boolean;
  restrictedDelete: boolean;
};

export type ObjectSummary = {
  name: string;
  label: string;
  labelPlural: string;
  keyPrefix: string | null;
  custom: boolean;
  createable: boolean;
  queryable: boolean;
};

export type ObjectDescribe = ObjectSummary & {
  deletable?: boolean;
  /** Its records can be brought back from the Recycle Bin. */
  undeletable?: boolean;
  fields: Field[];
  childRelationships: ChildRelationship[];
};

export const sameName = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

export const fieldNamed = (object: ObjectDescribe, name: string): Field | undefined =>
  object.fields.find((field) => sameName(field.name, name));

/** True of Account in an org that has person accounts. */
export const holdsPersonAccounts = (object: ObjectDescribe): boolean =>
  fieldNamed(object, 'PersonContactId') !== undefined;

/** A case's business hours are described as required, but default to the org's. */
export const isRequired = (field: Field): boolean =>
  field.createable && !field.nillable && !field.defaultedOnCreate && field.name !== 'BusinessHoursId';

/** The lookup can point at several objects, though `referenceTo` may show only one. */
export const isPolymorphic = (field: Field): boolean =>
  field.polymorphicForeignKey === true || field.referenceTo.length > 1;

/** Up to three of `names` that are close enough to `typed` to be what was meant. */
export function nearestNames(typed: string, names: string[]): string[] {
  const bare = (name: string): string => name.toLowerCase().replace(/__[cr]\b|[^\p{L}\p{N}]/gu, '');
  const wanted = bare(typed);
  // Any two short names are a few edits apart, so at least half of the shorter must stay.
  const most = (name: string): number => Math.min(Math.max(2, typed.length / 3), wanted.length / 2, name.length / 2);
  return [...new Set(names)]
    .map((name) => ({ name, edits: distance(wanted, bare(name)) }))
    .filter(({ name, edits }) => edits <= most(bare(name)))
    .sort((one, other) => one.edits - other.edits)
    .slice(0, 3)
    .map(({ name }) => name);
}

/** An empty list may be null, or left out. */
function withLists(object: ObjectDescribe): ObjectDescribe {
  object.childRelationships ??= [];
  for (const field of object.fields) {
    field.referenceTo ??= [];
    field.picklistValues ??= [];
  }
  return object;
}

const DESCRIBES_AT_ONCE = 4;

/** An org's objects and fields, each fetched once. */
export class OrgSchema {
  private readonly describes = new Map<string, Promise<ObjectDescribe>>();
  private summaries?: Promise<ObjectSummary[]>;
  private currencyCode?: Promise<string | undefined>;

  public constructor(public readonly client: OrgClient) {}

  public async objects(): Promise<ObjectSummary[]> {
    this.summaries ??= this.client
      .json<{ sobjects: ObjectSummary[] }>({ path: this.client.rest('sobjects') })
      .then(({ sobjects }) => sobjects);
    return this.summaries;
  }

  /** Undefined when the org has several currencies, or does not tell. */
  public async currency(): Promise<string | undefined> {
    return (this.currencyCode ??= soleCurrency(this.client));
  }

  /** Undefined when the org has no such object, or hides it from this user. */
  public async find(name: string): Promise<ObjectDescribe | undefined> {
    return unlessRefused(this.fetch(name));
  }

  /** Describes objects side by side, since in a small plan these round trips are much of the time. */
  public async fetchAhead(names: string[]): Promise<void> {
    await pLimit(DESCRIBES_AT_ONCE).map(names, async (name) => this.find(name));
  }

  /** Also finds the one object whose name differs by a namespace. */
  public async describe(name: string): Promise<ObjectDescribe> {
    try {
      return await this.fetch(name);
    } catch (error) {
      if (!(error instanceof OrgRefusal) || !/NOT_FOUND|INVALID_TYPE/.test(error.errorCode)) throw error;
      const known = (await unlessRefused(this.objects())) ?? [];
      const names = known.map((object) => object.name);
      const fitting = names.filter((each) => differsByNamespace(each, name));
      if (fitting.length === 1) return this.fetch(fitting[0]);
      const near = fitting.length > 0 ? fitting : nearestNames(name, names);
      const hint = near.length > 0 ? ` ${messages.getMessage('info.didYouMean', [near.join(' or ')])}` : '';
      throw messages.createError('error.unknownObject', [name, hint]);
    }
  }

  private async fetch(name: string): Promise<ObjectDescribe> {
    const path = this.client.rest(`sobjects/${encodeURIComponent(name)}/describe`);
    const describe =
      this.describes.get(name.toLowerCase()) ?? this.client.json<ObjectDescribe>({ path }).then(withLists);
    this.describes.set(name.toLowerCase(), describe);
    return describe;
  }
}
