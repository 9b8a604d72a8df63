/** Data may hold control characters, which a terminal would obey. */
export const printable = (text: string): string =>
  text
    .replace(/[\t\r\n]+/g, ' ')
    .replace(
      /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );

/** The same in every locale, like the rest of the output. */
export const count = (number: number): string =>
  Math.round(number)
    .toString()
    .replace(/\B(?=(\d{3})+$)/g, ',');

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export const shortened = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 3).toWellFormed()}...` : text;

export const firstFew = (items: string[], most: number): string =>
  items.slice(0, most).join(', ') + (items.length > most ? ', ...' : '');

export function bar(share: number, width: number): string {
  const filled = Math.round(Math.min(Math.max(share, 0), 1) * width);
  return '█'.repeat(filled) + '░'.repeat(width - filled);
}

/** Nobody can see how an accent is encoded, or that a space does not break. */
export const asSeen = (text: string): string => text.normalize().replaceAll('\u00A0', ' ');
