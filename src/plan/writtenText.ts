/** Of a plan, a query or the like. Windows PowerShell writes UTF-16. */
export const encodingOf = (start: Uint8Array): string => (start[0] === 0xff ? 'utf-16le' : 'utf-8');

/** Throws at bytes of another encoding, whose letters would be lost. */
export const writtenText = (bytes: Uint8Array): string =>
  new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
