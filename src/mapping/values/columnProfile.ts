import { DATE_FORMATS, DECIMAL_SEPARATORS } from '../../model/choices.js';
import type { Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { count } from '../../model/text.js';
import { type Field, isRequired } from '../../salesforce/describe.js';
import type { FileFormat } from '../../source/openFile.js';
import type { RowSource } from '../../source/rowSource.js';
import { type Binding, CLEAR, isKey, namesRecord, valueField } from '../columns/binding.js';
import { isClearAsText } from './clearAsText.js';
import { mayBeSameCurrency } from './currencies.js';
import { readDate } from './dates.js';
import type { ColumnFormat } from './formats.js';
import { LONGEST_CELL } from './limits.js';
import { ISO_DATE, ISO_INSTANT } from './moments.js';
import { NewValues } from './newValues.js';
import { isExact, isNumeric, PLAIN_NUMBER, readNumber, withinRange } from './numbers.js';
import { PlainCells } from './plainCells.js';
import { Evidence, type Example } from './readings.js';
import { type SuspectCell, suspicionOf } from './suspects.js';
import { readMoment } from './times.js';
import { at, messages } from './valueMessages.js';

/** A greater share of suspect cells is a fault of the file, not of its rows. */
const MOST_SUSPECT = 0.01;

type Remark = 'clears' | 'emptyRequired' | 'shortYear';

/** A reason to stop the run, and what mends it. */
export type Doubt = { problem: string; action: string };

/** What the rows' source tells about them. */
export type SourceTraits = Pick<RowSource, 'cellAt'> & { isExport?: boolean; format?: FileFormat };

type Tally<Kind> = Map<Kind, Example & { count: number }>;

function addTo<Kind>(tally: Tally<Kind>, kind: Kind, text: string, line: number): void {
  const known = tally.get(kind);
  if (known) known.count++;
  else tally.set(kind, { text, line, count: 1 });
}

/** What one column's values show about how they are written. */
export class ColumnProfile {
  /** Each currency sign among the amounts, with its first use. */
  public readonly currencies = new Map<string, Example>();

  private readonly field: Field;
  private readonly look: (text: string, line: number) => void;
  private readonly needsValue: boolean;
  private readonly orders = new Evidence(DATE_FORMATS);
  private readonly separators = new Evidence(DECIMAL_SEPARATORS);
  private readonly separatorsInRange = new Evidence(DECIMAL_SEPARATORS);
  private readonly remarks: Tally<Remark> = new Map();
  private readonly suspects: Tally<SuspectCell> = new Map();
  private readonly suspect: ReturnType<typeof suspicionOf>;
  private readonly newValues?: NewValues;
  private plain: PlainCells;
  private isAllPlain = true;
  private rows = 0;
  private zoneless?: Example;
  private pointIsSettled = false;

  public constructor(
    private readonly step: Step,
    public readonly binding: Binding,
    private readonly source: SourceTraits,
  ) {
    this.suspect = suspicionOf(binding, step);
    this.newValues = NewValues.of(binding.field);
    this.field = valueField(binding);
    this.needsValue = isRequired(binding.field) && binding.field.type !== 'boolean' && !binding.conditional;
    this.plain = new PlainCells(binding, {});
    if (isNumeric(this.field)) this.look = (text, line) => this.lookAtNumber(text, line);
    else if (this.field.type.startsWith('date')) this.look = (text, line) => this.lookAtDate(text, line);
    else this.look = (text) => this.newValues?.observe(text);
  }

  /** Gives what the cell adds to the length of its record. One that is too long fails its row alone. */
  public observe(cell: string, line: number, isKnownAscii = false): number {
    this.rows++;
    if ((cell === '' && !this.needsValue) || this.plain.has(cell, isKnownAscii)) return cell.length;
    const text = cell.trim();
    if (!isClearAsText(cell, this.binding)) this.lookClosely(text, line);
    // The closer look may have settled the point, and so have made the cell plain.
    this.isAllPlain &&= cell === '' || this.plain.has(cell, isKnownAscii);
    return text.length <= (this.binding.field.length || LONGEST_CELL) ? text.length : 0;
  }

  /** What only the records' current values can tell: whether its suspect cells are news, and whether it erases any. */
  public get toCompare(): { suspects: boolean; clears: boolean } {
    const hasRecords = this.step.operation !== 'insert';
    return {
      suspects: hasRecords && !namesRecord(this.binding, this.step) && this.tooManySuspects().length > 0,
      clears: hasRecords && this.remarks.has('clears'),
    };
  }

  public conclude(): { format: ColumnFormat; isPlain: boolean; doubts: Doubt[]; warnings: string[]; notes: string[] } {
    const doubts = this.toCompare.suspects ? [] : this.tooManySuspects();
    const known = this.binding.layout?.keptFormats?.[this.binding.column] ?? this.step;
    const dateFormat = known.dateFormat ?? this.settle(this.orders, '--date-format', doubts);
    const decimalSeparator = known.decimalSeparator ?? this.settleSeparator(doubts);
    if (this.zoneless && !this.step.timeZone) doubts.push(this.doubt('noZone', [this.at(this.zoneless)]));
    const mixed = this.mixedCurrencies();
    if (mixed) doubts.push(this.doubt('mixedCurrencies', mixed));

    const warnings = [...this.remarks].map(([remark, first]) =>
      messages.getMessage(`warning.${remark === 'clears' && this.source.format === 'json' ? 'nullClears' : remark}`, [
        this.step.file,
        quoted(this.binding.column),
        count(first.count),
        remark === 'clears' || remark === 'emptyRequired' ? first.line : this.at(first),
      ]),
    );
    const isDate = this.field.type.startsWith('date');
    const format = {
      ...(isDate && dateFormat && { dateFormat }),
      ...(isNumeric(this.field) && decimalSeparator && { decimalSeparator }),
    };
    const newValues = this.newValues?.listed();
    const tokens = [this.step.file, quoted(this.binding.column), this.field.name, newValues];
    const isPlain = this.isAllPlain && (!this.pointIsSettled || decimalSeparator === '.');
    const notes = newValues ? [messages.getMessage('note.newValues', tokens)] : [];
    return { format, isPlain, doubts, warnings, notes };
  }

  private lookClosely(text: string, line: number): void {
    if (text === '') {
      if (this.needsValue && this.step.operation !== 'update') addTo(this.remarks, 'emptyRequired', text, line);
    } else if (text === CLEAR) {
      if (!isKey(this.binding, this.step) && !this.binding.isConstant) addTo(this.remarks, 'clears', text, line);
    } else if (text.length <= LONGEST_CELL) {
      const suspect = this.suspect?.(text);
      if (suspect) addTo(this.suspects, suspect, text, line);
      else this.look(text, line);
    }
  }

  private lookAtNumber(text: string, line: number): void {
    if (PLAIN_NUMBER.test(text) && (this.pointIsSettled || !text.includes('.'))) return;
    if (isExact(text)) return;
    const number = readNumber(text, this.field);
    if (!number) return;
    this.separators.add(number.readings, text, line);
    if (!this.pointIsSettled) this.separatorsInRange.add(withinRange(number.readings, this.field), text, line);
    // From here on a plain number can add nothing, except 1.200 in a field for whole numbers.
    const provesPoint =
      this.field.type !== 'int' && number.readings[0] !== undefined && number.readings[1] === undefined;
    if (provesPoint && !this.pointIsSettled) {
      this.pointIsSettled = true;
      this.plain = new PlainCells(this.binding, { decimalSeparator: '.' });
    }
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
    if (shortYear) addTo(this.remarks, 'shortYear', text, line);
    if (hasTime && offset === undefined) this.zoneless ??= { text, line };
  }

  /** Where the values leave the separator open, the field's range may settle it. An org writes a point. */
  private settleSeparator(doubts: Doubt[]): Step['decimalSeparator'] {
    const verdict = this.separators.verdict();
    if (verdict.kind === 'ambiguous') {
      if (this.source.isExport && PLAIN_NUMBER.test(verdict.example.text)) return '.';
      const inRange = this.separatorsInRange.verdict();
      if (inRange.kind === 'settled' && inRange.format) return inRange.format;
    }
    return this.settle(this.separators, '--decimal-separator', doubts);
  }

  /** One cell shows no pattern, however short the file is. */
  public tooManySuspects(): Doubt[] {
    const found = [...this.suspects];
    const total = found.reduce((sum, [, first]) => sum + first.count, 0);
    if (total < 2 || total <= this.rows * MOST_SUSPECT) return [];
    return found.map(([{ kind, reason }, first]) => {
      const tokens = [
        this.step.file,
        quoted(this.binding.column),
        count(first.count),
        count(this.rows),
        this.at(first),
        reason,
      ];
      const problem = messages.getMessage('doubt.suspect', tokens);
      return { problem, action: messages.getMessage(`doubt.suspect.${kind}`) };
    });
  }

  private settle<Format extends string>(evidence: Evidence<Format>, flag: string, doubts: Doubt[]): Format | undefined {
    const verdict = evidence.verdict();
    if (verdict.kind === 'settled') return verdict.format;
    const choices = verdict.formats
      .map((format) => `${flag} ${format.length === 1 ? `"${format}"` : format}`)
      .join(' or ');
    if (verdict.kind === 'mixed')
      doubts.push(this.doubt('mixed', [verdict.examples.map((example) => this.at(example)).join(', ')], [choices]));
    else doubts.push(this.doubt('ambiguous', [this.at(verdict.example), verdict.meanings.join(' or ')], [choices]));
    return undefined;
  }

  private mixedCurrencies(): string[] | undefined {
    // Without a check against the org's one currency, each row has its own.
    if (this.field.type === 'currency' && !this.binding.checkCurrencies) return undefined;
    for (const [one, first] of this.currencies) {
      for (const [other, second] of this.currencies)
        if (!mayBeSameCurrency(one, other)) return [this.at(first), this.at(second)];
    }
    return undefined;
  }

  private at(example: Example): string {
    return at(example, this.source.cellAt?.(this.binding.column, example.line));
  }

  private doubt(kind: string, tokens: string[], actionTokens: string[] = []): Doubt {
    return {
      problem: messages.getMessage(`doubt.${kind}`, [this.step.file, quoted(this.binding.column), ...tokens]),
      action: messages.getMessage(`doubt.${kind}.action`, actionTokens),
    };
  }
}
