import { NUMBER_TYPES } from '../model/decimals.js';
import type { StandInKind } from '../model/masks.js';
import type { Field } from '../salesforce/describe.js';

/** Every record of these is about one person. */
const PEOPLE = /^(Contact|Lead|Individual|CampaignMember|ContactPoint(Address|Email|Phone))$/;

/** Fields that only a person has, in objects that hold other things too. */
const PERSON_FIELDS = /^Account\.((First|Middle|Last)Name\w*|Person\w+|\w+__pc)$|^Case\.Supplied\w+$/;

const FREE_TEXT = /^(textarea|encryptedstring)$/;
const TEXT = /^(string|textarea|encryptedstring|url|email|phone|combobox)$/;

/** What a text field's name gives away. The first that fits counts. */
const BY_NAME: Array<[RegExp, StandInKind]> = [
  [/e_?mail(_?address)?\d*$/i, 'email'],
  [/(phone|mobile|fax)(_?(number|no))?\d*$/i, 'phone'],
  [/(first|middle|given|nick|preferred)_?name/i, 'firstName'],
  [/(last|sur|family|maiden)_?name/i, 'lastName'],
  [/^SuppliedCompany$/, 'company'],
  [/name$|greeting$/i, 'name'],
  [/street|address(_?line)?_?\d*$/i, 'street'],
  [/(City|(^|_)city)$/, 'city'],
  [/post(al)?_?code|zip(_?code)?$|ssn|passport|birth|(^|_)dob$/i, 'code'],
];

const bare = ({ name }: Field): string => name.replace(/__p?c$/, '');
const kindByName = (field: Field): StandInKind | undefined => BY_NAME.find(([name]) => name.test(bare(field)))?.[1];
const isCoordinate = ({ name }: Field): boolean => /(Latitude|Longitude)(__s)?$/.test(name);
const isDate = ({ type }: Field): boolean => type === 'date' || type === 'datetime';

export const isText = ({ type }: Field): boolean => TEXT.test(type);

/** With picklists for them, an invented state or country is refused. */
export const isRegion = ({ name }: Field): boolean => /(State|Country)(Code)?(__s)?$/.test(name);

/** Whose data a field may hold: a person's in every record, only in accounts that stand for people, or nobody's. */
export function holderOf(object: string, { name }: Field): 'person' | 'someAccounts' | undefined {
  if (PEOPLE.test(object) || PERSON_FIELDS.test(`${object}.${name}`)) return 'person';
  return object === 'Account' ? 'someAccounts' : undefined;
}

/** The stand-in for a field of a person, unless it tells nothing about who that is. */
export function personalKind(field: Field): StandInKind | undefined {
  if (isDate(field)) return /birth|(^|_)dob$/i.test(bare(field)) ? 'date' : undefined;
  if (isCoordinate(field)) return 'blank';
  const tells = FREE_TEXT.test(field.type) || field.type === 'url' || kindByName(field);
  return isText(field) && tells ? suitedKind(field) : undefined;
}

/** A formula that may spell out a person's details, and that the target stores as plain text. */
export const spellsOutPerson = (field: Field): boolean =>
  isText(field) && /(first|last)name|email|phone|street|birth|contact\w*\.name/i.test(field.calculatedFormula ?? '');

/** The stand-in that suits a field which must have one. */
export function suitedKind(field: Field): StandInKind {
  const { type } = field;
  if (type === 'email' || type === 'phone' || type === 'url') return type;
  if (isText(field)) return kindByName(field) ?? 'text';
  if (isDate(field)) return 'date';
  if (NUMBER_TYPES.has(type)) return isCoordinate(field) ? 'blank' : 'number';
  return type.endsWith('picklist') && !field.nillable ? 'choice' : 'blank';
}

/** The org would take such a stand-in for this field. */
export const fits = (kind: StandInKind, field: Field): boolean =>
  kind === suitedKind(field) || (isText(field) && field.type !== 'email');
