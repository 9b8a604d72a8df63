export const INVALID = '.invalid';

/** An address that would outgrow its field loses the end of its domain, which no longer leads anywhere. */
export function invalidated(address: string, length: number): string {
  if (address === '' || address.toLowerCase().endsWith(INVALID)) return address;
  const room = length - INVALID.length;
  if (address.length <= room) return address + INVALID;
  const at = address.lastIndexOf('@');
  const cut = address.slice(0, Math.min(at, room - 2)).replace(/\.+$/, '') + address.slice(at);
  return cut.slice(0, room).replace(/[.-]+$/, '') + INVALID;
}
