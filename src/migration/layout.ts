import type { Masking, ObjectMasks } from '../masking/masker.js';
import { type Field, fieldNamed, isRequired, type ObjectDescribe, sameName } from '../salesforce/describe.js';
import { draftStatusOf, STATUS_FIELDS } from './activation.js';
import { type Exclusion, exclusionsOf, SERIES_FIELDS, SERIES_MARKS } from './exclusions.js';
import type { Orgs } from './orgs.js';
import { PARENT_KEYS } from './parentKeys.js';
import type { ObjectCount, SkipReason } from './summary.js';
import { fieldOf, type Template } from './template.js';

/** Describe calls these optional, but the org saves no record without one of them. */
const NEEDED_LOOKUPS =
  /\.PricebookEntryId$|^CampaignMember\.(Contact|Lead)Id$|^Order\.AccountId$|^Lead\.ConvertedAccountId$/;

/** The org works these out, and refuses them beside the fields that it works them out from. */
const DERIVED_FIELDS = /^OpportunityLineItem\.TotalPrice$/;

/** Every object has them, so listing them as not copied would only hide the others. */
const SYSTEM_FIELDS = /^(Id|IsDeleted|SystemModstamp|(Created|LastModified)(Date|ById)|Last(Viewed|Referenced)Date)$/;

/** Which fields of one object are read, and what becomes of each. */
export type Layout = {
  source: ObjectDescribe;
  target: ObjectDescribe;
  /** The fields that a record's cells hold: Id, then those that are copied, then those that are only looked at. */
  read: string[];
  /** How many of `read` may be stored. The rest only tell what to mask, and are not masked themselves. */
  stored: number;
  /** As the target describes them. */
  copied: Field[];
  /** A blanked field has ''. */
  constants: Array<{ field: Field; value: string }>;
  lookups: Array<{ field: Field; place: number; isCopied: boolean; isVia: boolean; isRequired: boolean }>;
  masks: ObjectMasks;
  skipped: ObjectCount['skippedFields'];
  exclusions: Exclusion[];
  /** For an object that is saved as a draft. Its Status is then neither among `copied` nor `constants`. */
  status?: { draft: string; isCopied: boolean; of: (cells: string[]) => string };
};

export type LayoutOptions = {
  masking: Masking;
  /** Only what it takes to count and match the records is read. */
  readsKeysOnly: boolean;
};

export const isMatchKey = ({ externalId, unique }: Field): boolean => externalId && unique;

export const hasPersons = (object: ObjectDescribe): boolean => fieldNamed(object, 'IsPersonAccount') !== undefined;

/** What the org makes a person account's Name of, in this order. */
export const namePartsOf = (account: ObjectDescribe): string[] =>
  account.name === 'Account' && hasPersons(account)
    ? ['FirstName', 'MiddleName', 'LastName', 'Suffix'].filter((name) => fieldNamed(account, name))
    : [];

export class Layouts {
  /** In the order of their first use. */
  public readonly known = new Map<string, Layout>();

  public constructor(
    private readonly template: Template,
    private readonly orgs: Orgs,
    public readonly options: LayoutOptions,
  ) {}

  public async of(object: string): Promise<Layout> {
    if (!this.known.has(object)) this.known.set(object, await this.build(object));
    return this.known.get(object) as Layout;
  }

  private async build(object: string): Promise<Layout> {
    const { template, orgs, options } = this;
    const [source, target] = await Promise.all([orgs.source, orgs.target].map(({ schema }) => schema.describe(object)));
    const { fields, blank = [], constants: given = {}, mask = {}, matchOn = [] } = template.objects?.[object] ?? {};
    const stated = [...Object.entries(given), ...blank.map((name) => [name, ''] as const)].map(([name, value]) => ({
      name: (fieldNamed(target, name) ?? fieldOf(source, name)).name,
      value,
    }));
    const listed = fields?.map((name) => fieldOf(source, name));
    const via = template.children.flatMap((child) => (child.object === object ? child.via : []));
    const sellsProducts = await this.sellsProducts();
    const has = (name: string): boolean =>
      [...template.roots, ...template.children].some((each) => each.object === name);
    const draft = draftStatusOf(target);
    const isSetApart = (name: string): boolean =>
      (draft !== undefined && name === 'Status') || SERIES_FIELDS.test(`${object}.${name}`);
    const isNeeded = (field: Field): boolean =>
      field.type === 'reference' &&
      (isRequired(field) ||
        NEEDED_LOOKUPS.test(`${object}.${field.name}`) ||
        // Only a contact with an account can be related to others.
        (object === 'Contact' && field.name === 'AccountId' && has('AccountContactRelation')) ||
        (sellsProducts && field.name === 'Pricebook2Id'));

    const reasonToSkip = (field: Field): SkipReason | undefined => {
      const inTarget = fieldNamed(target, field.name);
      if (!inTarget) return 'missing';
      if (!inTarget.createable) return field.createable ? 'readOnly' : 'computed';
      if (DERIVED_FIELDS.test(`${object}.${field.name}`)) return 'computed';
      // It makes the primary contact role, which would then be there twice. The role sets it in turn.
      if (object === 'Opportunity' && field.name === 'ContactId' && has('OpportunityContactRole')) return 'computed';
      if (field.type === 'base64') return 'binary';
      const isWanted = !listed || listed.includes(field) || via.includes(field.name) || isNeeded(inTarget);
      return isWanted ? undefined : 'unlisted';
    };
    const decisions = source.fields
      .filter(({ name, type }) => type !== 'address' && type !== 'location' && !stated.some((one) => one.name === name))
      .filter(({ name }) => !isSetApart(name))
      .map((field) => ({ field: field.name, reason: reasonToSkip(field) }));
    const written = decisions.flatMap(({ field, reason }) => (reason ? [] : fieldOf(target, field)));
    const copied = written.filter((field) => !options.readsKeysOnly || field.type === 'reference' || isMatchKey(field));
    const statedMasks = new Map(Object.entries(mask).map(([name, kind]) => [fieldOf(source, name), kind]));
    const matched = matchOn.flatMap((name) => (sameName(name, 'Name') ? [name, ...namePartsOf(target)] : name));
    const masksNamePart = [...statedMasks].some(
      ([{ name }, kind]) => kind !== 'keep' && namePartsOf(source).includes(name),
    );
    const masks = await options.masking.of(
      source,
      written.map((shape) => {
        const field = fieldOf(source, shape.name);
        const isMatched = matched.some((name) => sameName(name, field.name));
        const hasMaskedPart = field.name === 'Name' && masksNamePart;
        return { source: field, shape, stated: statedMasks.get(field), isMatched, hasMaskedPart };
      }),
    );

    const exclusions = exclusionsOf(source, target);
    const lookedAt = [
      ...['IsPersonAccount', 'PersonContactId', 'IsConverted', ...(hasPersons(source) ? ['AccountId'] : []), ...via],
      ...exclusions.map(({ flag }) => flag),
      ...(PARENT_KEYS[object]?.others ?? []),
      ...(draft ? STATUS_FIELDS : []),
      ...SERIES_MARKS,
      ...(object === 'Event' ? ['StartDateTime'] : []),
    ];
    const inSource = (names: string[]): string[] => [
      ...new Set(names.flatMap((name) => fieldNamed(source, name)?.name ?? [])),
    ];
    const stored = inSource(['Id', ...copied.map(({ name }) => name), ...lookedAt]);
    const read = inSource([...stored, ...masks.marks]);
    const lookups = read.flatMap((name, place) => {
      const [field, inTarget] = [fieldOf(source, name), copied[place - 1] as Field | undefined];
      const isCopied = place > 0 && inTarget !== undefined;
      if (field.type !== 'reference' || !(isCopied || via.includes(name))) return [];
      return { field, place, isCopied, isVia: via.includes(name), isRequired: isCopied && isNeeded(inTarget) };
    });

    const statedStatus = stated.find(({ name }) => name === 'Status')?.value;

    return {
      source,
      target,
      read,
      stored: stored.length,
      copied,
      lookups,
      exclusions,
      status:
        draft === undefined
          ? undefined
          : {
              draft,
              isCopied: statedStatus === undefined,
              of: (cells) => (statedStatus ?? cells[read.indexOf('Status')]) || draft,
            },
      constants: stated
        .filter(({ name }) => !isSetApart(name))
        .flatMap(({ name, value }) => {
          // What the target lacks is blank enough.
          const field = value === '' ? fieldNamed(target, name) : fieldOf(target, name);
          return field && (field.createable || value !== '') ? { field, value } : [];
        }),
      masks,
      skipped: decisions.flatMap(({ field, reason }) =>
        reason && !SYSTEM_FIELDS.test(field) ? { field, reason } : [],
      ),
    };
  }

  /** A line item's price must come from its parent's price book, so that lookup is then required too. */
  private async sellsProducts(): Promise<boolean> {
    const { roots, children } = this.template;
    const objects = await Promise.all(
      [...roots, ...children].map(({ object }) => this.orgs.source.schema.describe(object)),
    );
    return objects.some((object) => fieldNamed(object, 'PricebookEntryId'));
  }
}
