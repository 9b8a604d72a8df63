const SUFFIX_LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ012345';
const ID_SHAPE = /^[a-zA-Z0-9]{15}(?:[a-zA-Z0-5]{3})?$/;

export const looksLikeId = (text: string): boolean => ID_SHAPE.test(text);

/** The 15 case-sensitive characters that identify a record, whichever form the Id came in. */
export const shortId = (id: string): string => id.slice(0, 15);

export function longId(id: string): string {
  let suffix = '';
  for (let group = 0; group < 15; group += 5) {
    let capitals = 0;
    for (let position = 0; position < 5; position++) {
      const code = id.charCodeAt(group + position);
      if (code >= 65 && code <= 90) capitals |= 1 << position;
    }
    suffix += SUFFIX_LETTERS[capitals];
  }
  return shortId(id) + suffix;
}
