import { randomInt } from 'node:crypto';

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const SUFFIXES = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ012345';

let lastSeries = randomInt(62 ** 3);

/** Three characters for an org's Ids: random, but never the same twice in one process. */
export const freshSeries = (): string => makeId('', '', (lastSeries += 3989) % 62 ** 3).slice(6, 9);

export function makeId(prefix: string, series: string, serial: number): string {
  let digits = '';
  for (let rest = serial; rest > 0; rest = Math.floor(rest / 62)) digits = DIGITS[rest % 62] + digits;
  const short = prefix + series + digits.padStart(9, '0');
  return short + suffixOf(short);
}

export function serialOf(id: string): number {
  let serial = 0;
  for (let at = 6; at < 15; at++) {
    const code = id.charCodeAt(at);
    serial = serial * 62 + code - (code > 96 ? 61 : code > 64 ? 55 : 48);
  }
  return serial;
}

export const isId = (text: string): boolean =>
  /^[0-9A-Za-z]{15}(?:[0-5A-Za-z]{3})?$/.test(text) &&
  (text.length === 15 || text.slice(15).toUpperCase() === suffixOf(text));

function suffixOf(id: string): string {
  let suffix = '';
  for (let group = 0; group < 15; group += 5) {
    let capitals = 0;
    for (let at = 0; at < 5; at++) {
      const code = id.charCodeAt(group + at);
      if (code > 64 && code < 91) capitals |= 1 << at;
    }
    suffix += SUFFIXES[capitals];
  }
  return suffix;
}
