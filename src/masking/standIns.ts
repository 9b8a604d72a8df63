import type { StandInKind } from '../model/masks.js';
import { remembering } from '../model/remembering.js';
import type { Field } from '../salesforce/describe.js';
import type { MaskKey } from './key.js';
import { COMPANY_KINDS, ENDINGS, FIRST_NAMES, PROSE, STEMS, STREET_KINDS } from './words.js';

/** Never given a blank. */
export type Mask = (value: string) => string;

type Maker = (digest: string, value: string, field: Field, key: MaskKey) => string;

const DAY = 86_400_000;
const MOST_WORDS = 24;
const MOST_TRIES = 8;
const MOST_REMEMBERED = 50_000;

/** One of a digest's first four numbers. What follows them is for its tag. */
const numberOf = (digest: string, place: number): number => parseInt(digest.slice(place * 7, place * 7 + 7), 16);
const pick = (words: string[], digest: string, place: number): string => words[numberOf(digest, place) % words.length];
const placeName = (digest: string): string => pick(STEMS, digest, 0) + pick(ENDINGS, digest, 1);
const tagOf = (digest: string): string => digest.slice(-16);
const digitsOf = (digest: string): string => BigInt(`0x${digest}`).toString().padStart(48, '0').slice(-48);

/** Not one such as 911, which reaches a service, nor a toll-free one. */
const areaOf = (number: number): number => 200 + 100 * (number % 6) + 12 + (Math.floor(number / 6) % 88);

const folded = (value: string): string => value.trim().toLowerCase();

/** A value is hashed with its kind and without its object or field, so that one person agrees everywhere. */
function standIn(kind: StandInKind, value: string, field: Field, key: MaskKey): string {
  const plain = folded(value);
  const text = kind === 'phone' ? plain.replace(/\D/g, '') : plain;
  for (let tries = 0; ; tries++) {
    const made = MAKERS[kind](key.digest(kind, text + '\n'.repeat(tries)), value, field, key);
    // By chance, a short list gives the real value now and then. Some values have no other, such as a lone dash.
    if (made.length !== plain.length || made.toLowerCase() !== plain || tries === MOST_TRIES) return made;
  }
}

const MAKERS: Record<StandInKind, Maker> = {
  firstName: (digest) => pick(FIRST_NAMES, digest, 0),
  lastName: placeName,
  // Made of the stand-ins of its parts, so that it agrees with them.
  name(_, value, field, key) {
    const [, first, last, suffix = ''] = /^(?:(.*?)\s+)??(\S+)( household| family)?$/is.exec(value.trim()) ?? [];
    const firstName = first ? `${standIn('firstName', first, field, key)} ` : '';
    return firstName + standIn('lastName', last ?? '', field, key) + suffix;
  },
  company: (digest) => `${placeName(digest)} ${pick(COMPANY_KINDS, digest, 2)}`,
  email(digest, _, { length }) {
    const ending = `${tagOf(digest)}@example.com`;
    const room = length - ending.length - 1;
    return room > 0 ? `${pick(FIRST_NAMES, digest, 0).slice(0, room).toLowerCase()}.${ending}` : ending.slice(-length);
  },
  // 555-0100 to 555-0199 are set aside for fiction in these areas.
  phone(digest, _, { length }) {
    const [area, line] = [areaOf(numberOf(digest, 0)), 100 + (numberOf(digest, 1) % 100)];
    return length < 14 ? `${area}5550${line}` : `(${area}) 555-0${line}`;
  },
  street: (digest) => `${1 + (numberOf(digest, 2) % 999)} ${placeName(digest)} ${pick(STREET_KINDS, digest, 3)}`,
  city: placeName,
  // It keeps its shape, which validation rules may check.
  code: (digest, value) =>
    value.trim().replace(/\p{L}|\p{N}/gu, (character, at: number) => {
      const byte = parseInt(digest.slice((at % 24) * 2, (at % 24) * 2 + 2), 16);
      return /\p{N}/u.test(character) ? String(byte % 10) : String.fromCharCode(65 + (byte % 26));
    }),
  url: (digest) => `https://example.com/${tagOf(digest)}`,
  text(digest, value) {
    let text = 'Sample';
    for (let at = 0; at < MOST_WORDS && (at < 2 || text.length < value.length); at++)
      text += ` ${PROSE[parseInt(digest.slice(at * 2, at * 2 + 2), 16) % PROSE.length]}`;
    return text;
  },
  // Up to two years earlier, so that ages stay believable. The org takes no date before 1700.
  date(digest, value, { type }) {
    const shift = (1 + (numberOf(digest, 0) % 730)) * (value < '1703' ? DAY : -DAY);
    const moved = new Date(Date.parse(value) + shift).toJSON() as string | null;
    return (type === 'datetime' ? moved : moved?.slice(0, 10)) ?? '';
  },
  number(digest, value) {
    const [digits, sign] = [digitsOf(digest), value.startsWith('-') ? '-' : ''];
    const whole = Math.max(/\d*/.exec(value.slice(sign.length))?.[0].length ?? 0, 1);
    return `${sign}${1 + (numberOf(digest, 0) % (whole > 9 ? 1 : 9))}${digits.slice(0, whole - 1)}`;
  },
  choice(digest, _, { picklistValues }) {
    const values = picklistValues.flatMap(({ value, active }) => (active ? value : []));
    return values.length > 0 ? pick(values, digest, 0) : '';
  },
  blank: (_, __, { type }) => (type === 'boolean' ? 'false' : ''),
};

/** With `isDistinct`, different values get different stand-ins, as far as the field has room. */
export function maskOf(kind: StandInKind, field: Field, isDistinct: boolean, key: MaskKey): Mask {
  const fitted = (text: string, room = field.length): string =>
    field.length > 0 && text.length > room ? text.slice(0, Math.max(room, 0)).trimEnd() : text;
  if (kind === 'blank') return () => MAKERS.blank('', '', field, key);
  const plain: Mask = (value) => fitted(standIn(kind, value, field, key));
  // Days are few, and slow to make.
  if (field.type === 'date') return remembering(MOST_REMEMBERED, plain);
  if (!isDistinct || kind === 'date' || kind === 'choice') return plain;

  const keepsCase = field.caseSensitive && field.type !== 'email';
  const digestOf = (value: string): string => key.digest(kind, keepsCase ? value.trim() : folded(value));
  if (kind === 'email' || kind === 'url')
    return (value) => cutFromStart(MAKERS[kind](digestOf(value), value, field, key), field);
  if (kind === 'number' && field.length === 0) {
    // Above 15 digits, the org rounds. An integer has no precision.
    const width = Math.min(field.precision - field.scale || 9, 15);
    return (value) => String(Number(digitsOf(digestOf(value)).slice(-width)));
  }
  return (value) => {
    const digest = digestOf(value);
    const tag = kind === 'phone' ? `x${digitsOf(digest).slice(-20)}` : tagOf(digest);
    const word = fitted(standIn(kind, value, field, key), field.length - tag.length - 1);
    return word ? `${word} ${tag}` : cutFromStart(tag, field);
  };
}

const cutFromStart = (text: string, { length }: Field): string => text.slice(-length);
