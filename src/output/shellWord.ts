/** One argument of a command that the user will paste into a shell. */
export function shellWord(text: string): string {
  if (process.platform === 'win32') return /^[\w.@/\\:+-]+$/.test(text) ? text : `"${text}"`;
  return /^[\w.@/:+-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
