const SUBQUERY = /\(\s*SELECT\b/i;
/** With these beside them, brackets may change the meaning. */
const MORE_THAN_AND = /\b(OR|NOT(?!\s+IN\b)|BY|LIMIT|OFFSET|FOR|WITH|UPDATE|ALL)\b/i;
/** In an outline. */
const GROUP = /(?<=^\s*|\bAND\s*)\( *\)/gi;

/**
 * The same condition without needless brackets round its semi-joins. The org takes `a AND b AND Id IN (SELECT ...)`, but
 * refuses `a AND (b AND Id IN (SELECT ...))`, which is what adding to a user's condition makes.
 */
export function unnested(condition: string): string {
  if (!canBeOpened(condition)) return condition;
  let [result, end] = ['', 0];
  for (const { index, 0: group } of outlineOf(condition).matchAll(GROUP)) {
    const inner = condition.slice(index + 1, index + group.length - 1);
    result += condition.slice(end, index) + (canBeOpened(inner) ? ` ${unnested(inner)} ` : `(${inner})`);
    end = index + group.length;
  }
  return (result + condition.slice(end)).trim();
}

const canBeOpened = (condition: string): boolean =>
  SUBQUERY.test(withoutText(condition)) && !MORE_THAN_AND.test(outlineOf(condition));

const withoutText = (condition: string): string =>
  condition.replace(/'(?:[^'\\]|\\.)*'/gs, (text) => '0'.repeat(text.length));

/** Of the same length, with blanks for all that is in brackets. */
function outlineOf(condition: string): string {
  let depth = 0;
  return withoutText(condition).replace(/./gs, (mark) => {
    const outside = mark === '(' ? depth++ : mark === ')' ? --depth : depth;
    return outside > 0 ? ' ' : mark;
  });
}
