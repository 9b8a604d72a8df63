import { nearestNames } from '../../salesforce/describe.js';
import { didYouMean } from '../columns/columnFaults.js';
import { DATES } from './dateFunctions.js';
import { LOGIC } from './logicFunctions.js';
import { NUMBERS } from './numberFunctions.js';
import { BINARY, UNARY } from './operators.js';
import { READING } from './readingFunctions.js';
import { type Builder, constant, Decimal, Mistake, type Scope, type Term } from './term.js';
import { TEXT } from './textFunctions.js';
import { contentOf, type Token, tokensOf } from './tokens.js';

/** Salesforce's own limit. */
const MOST_CHARACTERS = 3900;
const MOST_LEVELS = 64;

export const FUNCTIONS = new Map(Object.entries({ ...LOGIC, ...TEXT, ...NUMBERS, ...DATES, ...READING }));

/** Reads and checks a formula in one go, and makes it of the functions above. None of its text is ever run. */
export class Parser {
  private readonly tokens: Token[];
  private next = 0;
  private level = 0;

  public constructor(
    private readonly formula: string,
    private readonly scope: Scope,
    private readonly columnNamed: (name: string, at: number) => Term,
  ) {
    if (formula.length > MOST_CHARACTERS) throw new Mistake(MOST_CHARACTERS, 'tooLong', [MOST_CHARACTERS]);
    this.tokens = tokensOf(formula);
  }

  public whole(): Term {
    const term = this.operation(0);
    const { kind, at } = this.tokens[this.next];
    if (kind !== 'end') throw new Mistake(at, 'noOperator');
    return term;
  }

  private operation(rank: number): Term {
    if (rank === BINARY.length) return this.operand();
    const { at } = this.tokens[this.next];
    let left = this.operation(rank + 1);
    for (let sign; (sign = this.take(...Object.keys(BINARY[rank])));)
      left = this.call(BINARY[rank][sign], sign, at, [left, this.operation(rank + 1)]);
    return left;
  }

  private operand(): Term {
    const token = this.tokens[this.next++];
    const { kind, text, at } = token;
    if (kind === 'number') return this.number(token);
    if (kind === 'text') return constant('text', at, contentOf(token));
    if (kind === 'column') return this.columnNamed(contentOf(token), at);
    if (kind === 'name') return this.take('(') ? this.nested(at, () => this.functionCall(token)) : this.word(token);
    if (text in UNARY) return this.call(UNARY[text], text, at, [this.nested(at, () => this.operand())]);
    if (text !== '(') throw new Mistake(at, 'noValue');
    const term = this.nested(at, () => this.operation(0));
    this.close();
    return term;
  }

  private number({ text, at }: Token): Term {
    const number = new Decimal(text);
    if (!number.isFinite()) throw new Mistake(at, 'tooLarge');
    return constant('number', at, number);
  }

  private word({ text, at }: Token): Term {
    const word = text.toUpperCase();
    if (word === 'TRUE' || word === 'FALSE') return constant('boolean', at, word === 'TRUE');
    return word === 'NULL' ? constant('null', at, null) : this.columnNamed(text, at);
  }

  private functionCall({ text, at }: Token): Term {
    const name = text.toUpperCase();
    const build = FUNCTIONS.get(name);
    if (!build) throw new Mistake(at, 'function', [text, didYouMean(nearestNames(name, [...FUNCTIONS.keys()]))]);
    const args: Term[] = [];
    if (!this.take(')')) {
      do args.push(this.operation(0));
      while (this.take(','));
      this.close();
    }
    return this.call(build, name, at, args);
  }

  private call(build: Builder, name: string, at: number, args: Term[]): Term {
    const text = this.formula.slice(at, this.tokens[this.next].at).trim();
    return build({ name, at, text, args, scope: this.scope });
  }

  private nested(at: number, read: () => Term): Term {
    if (++this.level > MOST_LEVELS) throw new Mistake(at, 'tooDeep', [MOST_LEVELS]);
    const term = read();
    this.level--;
    return term;
  }

  private take(...signs: string[]): string | undefined {
    const { kind, text } = this.tokens[this.next];
    if (kind !== 'sign' || !signs.includes(text)) return undefined;
    this.next++;
    return text;
  }

  private close(): void {
    const { kind, at } = this.tokens[this.next];
    if (!this.take(')')) throw new Mistake(at, kind === 'end' ? 'noParenthesis' : 'noOperator');
  }
}
