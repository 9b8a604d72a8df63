import { DATE_FORMATS, DECIMAL_SEPARATORS } from '../../model/choices.js';
import type { Step } from '../../model/plan.js';
import { type Field, isRequired } from '../../salesforce/describe.js';
import { quoted } from '../../model/quoted.js';
import { type Binding, CLEAR, valueField } from '../columns/binding.js';
import { isKey } from './convert.js';
import { mayBeSameCurrency } from './currencies.js';
import { readDate } from './dates.js';
import type { ColumnFormat } from './formats.js';
import { LONGEST_CELL } from './limits.js';
import { ISO_DATE, ISO_INSTANT } from './moments.js';
import { isNumeric, PLAIN_NUMBER, readNumber } from './numbers.js';
import { Evidence, type Example } from './readings.js';
import { readMoment } from './times.js';
import { RunningSum } from './totalsRow.js';
import { messages } from './valueMessages.js';

/** What Excel leaves of a long number: 1.23457E+13. */
const SHORTENED_NUMBER = /^\d(?:[.,]\d+)?E\+\d\d$/;

type Remark = 'clears' | 'emptyRequired' | 'exponentInText' | 'shortYear';

/** A reason to stop the run, and what mends it. */
export type Doubt = { problem: string; action: string };

const at = ({ text, line }: Example): string => messages.getMessage('info.example', [quoted(text), line]);

/** What one column's values show about how they are written. */
export class ColumnProfile {
  private readonly field: Field;
  private readonly look: (text: string, line: number) => void;
  private readonly needsValue: boolean;
  private readonly orders = new Evidence(DATE_FORMATS);
  private readonly separators = new Evidence(DECIMAL_SEPARATORS);
  private readonly currencies = new Map<string, Example>();
  private readonly remarks = new Map<Remark, Example & { count: number }>();
  private readonly sums = DECIMAL_SEPARATORS.map(() => new RunningSum());
  private zoneless?: Example;
  private pointIsSettled = false;

  public constructor(
    private readonly step: Step,
    public readonly binding: Binding,
  ) {
    this.field = valueField(binding);
    this.needsValue = isRequired(binding.field) && binding.field.type !== 'boolean' && !binding.conditional;
    if (isNumeric(this.field)) this.look = (text, line) => this.lookAtNumber(text, line);
    else if (this.field.type.startsWith('date')) this.look = (text, line) => this.lookAtDate(text, line);
    else this.look = (text, line) => this.lookAtText(text, line);
  }

  public observe(text: string, line: number): void {
    if (text === '') {
      if (this.needsValue && this.step.operation !== 'update') this.remark('emptyRequired', text, line);
    } else if (text === CLEAR) {
      if (!isKey(this.binding, this.step)) this.remark('clears', text, line);
    } else if (text.length <= LONGEST_CELL) {
      this.look(text, line);
    }
  }

  public conclude(): { format: ColumnFormat; doubts: Doubt[]; warnings: string[] } {
    const doubts: Doubt[] = [];
    const dateFormat = this.step.dateFormat ?? this.settle(this.orders, '--date-format', doubts);
    const decimalSeparator = this.step.decimalSeparator ?? this.settle(this.separators, '--decimal-separator', doubts);
    if (this.zoneless && !this.step.timeZone) doubts.push(this.doubt('noZone', [at(this.zoneless)]));
    const mixed = this.mixedCurrencies();
    if (mixed) doubts.push(this.doubt('mixedCurrencies', mixed.map(at)));

    const warnings = [...this.remarks].map(([remark, { count, ...first }]) =>
      messages.getMessage(`warning.${remark}`, [
        this.step.file,
        quoted(this.binding.column),
        count.toLocaleString('en-US'),
        remark === 'clears' || remark === 'emptyRequired' ? first.line : at(first),
      ]),
    );
    const isDate = this.field.type.startsWith('date');
    const format = {
      ...(isDate && dateFormat && { dateFormat }),
      ...(isNumeric(this.field) && decimalSeparator && { decimalSeparator }),
    };
    return { format, doubts, warnings };
  }

  public hasTotalOn(line: number): boolean {
    return this.sums.some((sum) => sum.hasTotalOn(line));
  }

  private lookAtNumber(text: string, line: number): void {
    if (PLAIN_NUMBER.test(text) && (this.pointIsSettled || !text.includes('.'))) {
      for (const sum of this.sums) sum.add(+text, line);
      return;
    }
    const number = readNumber(text, this.field);
    if (!number) return;
    this.separators.add(number.readings, text, line);
    this.sums.forEach((sum, format) => sum.add(Number(number.readings[format] ?? 0), line));
    // From here on a plain number can add nothing, except 1.200 in a field for whole numbers.
    this.pointIsSettled ||=
      this.field.type !== 'int' && number.readings[0] !== undefined && number.readings[1] === undefined;
    const { unit } = number;
    if (unit !== '' && unit !== '%' && !this.currencies.has(unit)) this.currencies.set(unit, { text, line });
  }

  private lookAtDate(text: string, line: number): void {
    const hasTime = this.field.type === 'datetime';
    if ((hasTime ? ISO_INSTANT : ISO_DATE).test(text)) return;
    const { date, offset } = readMoment(text);
    const { readings, shortYear } = readDate(date);
    if (!readings.some(Boolean)) return;
    this.orders.add(readings, text, line);
    if (shortYear) this.remark('shortYear', text, line);
    if (hasTime && offset === undefined) this.zoneless ??= { text, line };
  }

  private lookAtText(text: string, line: number): void {
    if (text[text.length - 3] === '+' && SHORTENED_NUMBER.test(text)) this.remark('exponentInText', text, line);
  }

  private remark(remark: Remark, text: string, line: number): void {
    const known = this.remarks.get(remark);
    if (known) known.count++;
    else this.remarks.set(remark, { text, line, count: 1 });
  }

  private settle<Format extends string>(evidence: Evidence<Format>, flag: string, doubts: Doubt[]): Format | undefined {
    const verdict = evidence.verdict();
    if (verdict.kind === 'settled') return verdict.format;
    const choices = verdict.formats
      .map((format) => `${flag} ${format.length === 1 ? `"${format}"` : format}`)
      .join(' or ');
    if (verdict.kind === 'mixed') doubts.push(this.doubt('mixed', [verdict.examples.map(at).join(', ')], [choices]));
    else doubts.push(this.doubt('ambiguous', [at(verdict.example), verdict.meanings.join(' or ')], [choices]));
    return undefined;
  }

  private mixedCurrencies(): Example[] | undefined {
    for (const [one, first] of this.currencies) {
      for (const [other, second] of this.currencies) if (!mayBeSameCurrency(one, other)) return [first, second];
    }
    return undefined;
  }

  private doubt(kind: string, tokens: string[], actionTokens: string[] = []): Doubt {
    return {
      problem: messages.getMessage(`doubt.${kind}`, [this.step.file, quoted(this.binding.column), ...tokens]),
      action: messages.getMessage(`doubt.${kind}.action`, actionTokens),
    };
  }
}
