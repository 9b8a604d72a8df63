/** One argument of a command that the user will paste into a shell: a path, or a name. */
export function shellWord(text: string, platform = process.platform): string {
  if (platform === 'win32') return windowsWord(text);
  return /^[\w.@/:+-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/**
 * For cmd, PowerShell and Git Bash at once. Windows takes slashes too, and a backslash would escape the closing quote.
 * PowerShell reads a leading "@", and between double quotes "$", its escape character and curly quotes.
 */
function windowsWord(text: string): string {
  const word = text.replaceAll('\\', '/');
  return /^(?!@)[\w.@/:+-]+$/.test(word) ? word : `"${word.replace(/[$`\u201c-\u201e]/g, '`$&')}"`;
}
