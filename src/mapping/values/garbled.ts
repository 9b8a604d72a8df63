/** What the later bytes of a UTF-8 character look like in Windows-1252 or Latin-1. */
const TAIL = '[\\u0080-\\u00BF€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]';
const CHARACTER = `(?:[Â-ß]${TAIL}|[à-ï]${TAIL}{2})`;
/** Real text has these after a word in capitals: “IRMÃ”, UMEÅ’s. */
const END_OF_WORD = '(?<=\\p{Lu}.)(?:[\\u00A0»«›”“‘’…–—™®](?!\\p{L})|’[sS](?!\\p{L})|\\u00A0)';

// Other pairs are real too (Fuß“, VÝŠKA), so a lone one counts only where it stands for a common letter or sign.
const GARBLED = new RegExp(
  [
    `[ÃÄÅ](?!${END_OF_WORD})${TAIL}`,
    `Â(?!${END_OF_WORD})[\\u00A0-\\u00BF]`,
    `È(?!${END_OF_WORD})[˜™š›]`,
    `(?:â[€‚„\\u0080-\\u009F]|á[º»]|ï»|ï¿|ð[Ÿ\\u009F])${TAIL}`,
    `[ÎÏÐÑ×ØÙ]${TAIL}${CHARACTER}`,
    `[à-ï]${TAIL}{2}${CHARACTER}`,
    // Excel on a Mac reads it as Mac Roman: M√ºller, it‚Äôs.
    '[A-Za-z]√[Ä-ü†°¢£§•¶®©™´¨≠±≥¥∂∏∫ªº]|‚Ä[ôòúùìî]',
  ].join('|'),
  'u',
);
const FIRST_BYTE = /[Â-ð√]/;

/** UTF-8 that was once read as a single-byte encoding, such as MÃ¼ller. */
export const isGarbled = (text: string): boolean => FIRST_BYTE.test(text) && GARBLED.test(text);
