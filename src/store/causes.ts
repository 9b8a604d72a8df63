/** Failed rows whose errors differ only in the values that they name. */
export type Cause = { code: string; example: string; rows: number };

const MOST_CAUSES = 40;

export const codeOf = (error: string): string => /^[A-Za-z_]+(?= ?:)/.exec(error)?.[0] ?? 'ERROR';

/** An error without the Ids, numbers and values in it. */
export const causeOf = (error: string): string =>
  error
    .slice(0, 400)
    .replace(/"[^]*"|'[^']*'|\[[^\]]*\d[^\]]*\]/g, '*')
    .replace(
      /(external ID|specified|incorrect type|too large|email address|picklist field): .*?(?= not found| \(max|:\w* ?--$|$)/gi,
      '$1',
    )
    .replace(/\b(?![\w.]*__[cr]\b)[\w.-]*\d[\w.-]*/g, '#')
    .replace(/#(?:,? ?#)+/g, '#');

/** Counts `errors` into `causes`, which stays small however varied the errors are. */
export function tallyCauses(causes: Record<string, Cause>, errors: Iterable<string>): void {
  let [previous, key] = ['', ''];
  let known = Object.keys(causes).length;
  for (const error of errors) {
    if (error !== previous) [previous, key] = [error, `=${causeOf(error)}`];
    if (!causes[key] && known >= MOST_CAUSES) key = `=${codeOf(error)}`;
    if (!causes[key]) known++;
    (causes[key] ??= { code: codeOf(error), example: error.slice(0, 1000), rows: 0 }).rows++;
  }
}
