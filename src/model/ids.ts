const SUFFIX_LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ012345';
const ID_SHAPE = /^[a-zA-Z0-9]{15}(?:[a-zA-Z0-5]{3})?$/;

export const looksLikeId = (text: string): boolean => ID_SHAPE.test(text);

/** The 15 case-sensitive characters that identify a record, whichever form the Id came in. */
export const shortId = (id: string): string => id.slice(0, 15);

/** The last three of 18 characters each record the capitals among five of the rest. */
function suffixLetter(id: string, group: number): string {
  let capitals = 0;
  for (let position = 0; position < 5; position++) {
    const code = id.charCodeAt(group * 5 + position);
    if (code >= 65 && code <= 90) capitals |= 1 << position;
  }
  return SUFFIX_LETTERS[capitals];
}

const isLongId = (id: string): boolean =>
  id.length === 18 &&
  id[15] === suffixLetter(id, 0) &&
  id[16] === suffixLetter(id, 1) &&
  id[17] === suffixLetter(id, 2);

export const longId = (id: string): string =>
  isLongId(id) ? id : shortId(id) + suffixLetter(id, 0) + suffixLetter(id, 1) + suffixLetter(id, 2);

/** The last three of 18 characters fit the rest, as those of an old system's key of that length do not. */
export const isWellFormedId = (text: string): boolean =>
  looksLikeId(text) && (text.length === 15 || longId(text).endsWith(text.slice(15).toUpperCase()));

/** One text for both forms of an Id. Any other key stays whole. */
export const shortIfId = (text: string): string => (isWellFormedId(text) ? shortId(text) : text);

/** What Salesforce's exports write for a lookup that points nowhere. */
export const isEmptyId = (text: string): boolean =>
  text[2] === '0' && (text === '000000000000000AAA' || text === '000000000000000');
