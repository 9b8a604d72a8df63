export const NUMBER_TYPES = new Set(['int', 'long', 'double', 'currency', 'percent']);

const ALREADY_PLAIN = /^-?[1-9]\d*(?:\.\d*[1-9])?$/;

/** Moves the point in the text itself, since a float would change the last of 18 digits. */
export function plainDecimal(text: string): string {
  if (ALREADY_PLAIN.test(text)) return text;
  const parts = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d{1,3}))?$/i.exec(text);
  if (!parts) return text;
  const [, sign, whole, fraction = '', exponent = '0'] = parts;
  const point = whole.length + Number(exponent);
  const digits = '0'.repeat(Math.max(-point, 0)) + (whole + fraction).padEnd(point, '0');
  const before = digits.slice(0, Math.max(point, 0)).replace(/^0+/, '') || '0';
  const after = digits.slice(Math.max(point, 0)).replace(/0+$/, '');
  const plain = after ? `${before}.${after}` : before;
  return plain === '0' ? plain : sign + plain;
}
