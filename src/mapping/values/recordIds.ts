import { longId, looksLikeId } from '../../model/ids.js';
import type { Binding } from '../columns/binding.js';
import { badCell, type Converter } from './badCell.js';

export function idConverter({ field, idsOf }: Binding): Converter {
  const malformed = field.relationshipName
    ? badCell('MALFORMED_ID', 'notAParentId', [field.relationshipName])
    : badCell('MALFORMED_ID', 'notAnId');
  const prefixes = idsOf?.map(({ keyPrefix }) => keyPrefix);
  const expected = (idsOf ?? []).slice(0, 4).map(({ name, keyPrefix }) => `${name} (${keyPrefix})`);
  if (idsOf && idsOf.length > expected.length) expected.push('…');
  const wrongObject = badCell(field.type === 'id' ? 'INVALID_ID_FIELD' : 'FIELD_INTEGRITY_EXCEPTION', 'wrongObject', [
    expected.join(', '),
  ]);

  return (text) => {
    if (!looksLikeId(text)) return malformed;
    const id = canonicalId(text);
    // The org refuses such an Id, and with it any query that lists it.
    if (id !== longId(id)) return malformed;
    return !prefixes || prefixes.some((prefix) => id.startsWith(prefix)) ? id : wrongObject;
  };
}

/** All 18 characters, in their right case. It reads each once, since it runs for every Id of a load. */
export function isCanonicalId(text: string, prefix: string): boolean {
  if (text.length !== 18) return false;
  let capitals = 0;
  for (let index = 0; index < 15; index++) {
    const code = text.charCodeAt(index);
    if (index < prefix.length && code !== prefix.charCodeAt(index)) return false;
    if (code >= 65 && code <= 90) capitals |= 1 << index;
    else if (!(code >= 48 && code <= 57) && !(code >= 97 && code <= 122)) return false;
  }
  for (let index = 15; index < 18; index++, capitals >>= 5) {
    const letter = capitals & 31;
    if (text.charCodeAt(index) !== (letter < 26 ? 65 + letter : 48 + letter - 26)) return false;
  }
  return true;
}

/** The last three of 18 characters record the case of the rest, so such an Id survives UPPER() and LOWER(). */
function canonicalId(text: string): string {
  const id = longId(text);
  if (text.length === 15 || id === text) return id;
  const [upper, lower] = [text.toUpperCase(), text.toLowerCase()];
  if (text !== upper && text !== lower) return id.toUpperCase() === upper ? id : text;

  const letters = [...lower.slice(0, 15)].map((letter, index) => {
    // The suffix counts A to Z and then 0 to 5, where base 36 counts 0 to 9 and then A to Z.
    const capitals = (parseInt(lower[15 + Math.floor(index / 5)], 36) + 26) % 36;
    return capitals & (1 << (index % 5)) ? upper[index] : letter;
  });
  const restored = longId(letters.join(''));
  return restored.toUpperCase() === upper ? restored : text;
}
