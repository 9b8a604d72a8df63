import { Mistake } from './term.js';

const KINDS = {
  space: /\s+|\/\*[^]*?\*\//y,
  number: /\d+(?:\.\d+)?|\.\d+/y,
  text: /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'/y,
  name: /[\p{L}_][\p{L}\p{M}\p{N}_.]*/uy,
  column: /\[(?:[^\]\\]|\\[^])*\]/y,
  sign: /<>|<=|>=|==|!=|&&|\|\||\/(?!\*)|[-+*^&=<>!(),]/y,
};
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export type Token = { kind: keyof typeof KINDS | 'end'; text: string; at: number };

export function tokensOf(formula: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < formula.length;) {
    const token = tokenAt(formula, at);
    if (token.kind !== 'space') tokens.push(token);
    at += token.text.length;
  }
  return [...tokens, { kind: 'end', text: '', at: formula.length }];
}

function tokenAt(formula: string, at: number): Token {
  for (const [kind, pattern] of Object.entries(KINDS)) {
    pattern.lastIndex = at;
    const [text] = pattern.exec(formula) ?? [];
    if (text) return { kind: kind as Token['kind'], text, at };
  }
  throw new Mistake(at, `"'[/`.includes(formula[at]) ? 'unclosed' : 'character');
}

/** What stands between the quotes or brackets. */
export const contentOf = ({ text, at }: Token): string =>
  text.slice(1, -1).replace(/\\([^])/g, (_, character: string, offset: number) => {
    if (!`nrt"'\\[]`.includes(character)) throw new Mistake(at + 1 + offset, 'escape');
    return ESCAPES[character] ?? character;
  });
