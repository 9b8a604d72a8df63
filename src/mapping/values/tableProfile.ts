import { SfError } from '@salesforce/core';
import type { Step } from '../../model/plan.js';
import { count } from '../../model/text.js';
import type { Binding } from '../columns/binding.js';
import { ColumnProfile, type Doubt, type SourceTraits } from './columnProfile.js';
import type { ColumnFormat, ColumnFormats } from './formats.js';
import { LONGEST_RECORD } from './limits.js';
import { instantsIn } from './times.js';
import { messages } from './valueMessages.js';

export function refuseDoubts(doubts: Doubt[]): void {
  if (doubts.length === 0) return;
  const problems = new Set(doubts.map(({ problem }) => problem));
  const actions = new Set(doubts.map(({ action }) => action));
  throw new SfError([...problems].join('\n'), 'UnclearFormatError', [...actions]);
}

/** Decides each column's format from all of its values. */
export class TableProfile {
  private readonly columns: ColumnProfile[];
  /** Side by side, since a wide row's bindings are too much for the processor's cache. */
  private readonly readers: Array<Pick<Binding, 'guard' | 'check' | 'read'>>;

  public constructor(
    private readonly step: Step,
    bindings: Binding[],
    source: SourceTraits = {},
  ) {
    // A misspelt zone is refused now, not after the file has been read.
    if (step.timeZone !== undefined) instantsIn(step.timeZone);
    this.columns = bindings.map((binding) => new ColumnProfile(step, binding, source));
    this.readers = bindings.map(({ guard, check, read }) => ({ guard, check, read }));
  }

  /** Throws at a row that shows that the file cannot be loaded. */
  public observe(cells: string[], line: number, isKnownAscii = false): void {
    let length = 0;
    for (let place = 0; place < this.readers.length; place++) {
      const { guard, check, read } = this.readers[place];
      guard?.(cells, line);
      if (!check?.(cells)) length += this.columns[place].observe(read(cells), line, isKnownAscii);
    }
    if (length > LONGEST_RECORD) {
      throw messages.createError('error.recordTooLong', [this.step.file, line, count(length)]);
    }
  }

  /** Throws with every column that has two readings, too many suspect cells or a foreign currency. */
  public async conclude(): Promise<{
    formats: ColumnFormats;
    /** The columns in which each cell is blank, or is sent exactly as it is. */
    plain: string[];
    hasCurrencySigns: boolean;
    toCompare: Record<'suspects' | 'clears', string[]>;
    warnings: string[];
    notes: string[];
  }> {
    const findings = this.columns.map((column) => ({ name: column.binding.column, ...column.conclude() }));
    refuseDoubts(findings.flatMap(({ doubts }) => doubts));
    const having = (kind: 'suspects' | 'clears'): string[] =>
      this.columns.filter(({ toCompare }) => toCompare[kind]).map(({ binding }) => binding.column);
    const formats = new Map<string, ColumnFormat>();
    for (const { name, format } of findings) {
      if (Object.keys(format).length > 0) formats.set(name, { ...formats.get(name), ...format });
    }
    const unplain = new Set(findings.filter(({ isPlain }) => !isPlain).map(({ name }) => name));
    const warnings = findings.flatMap((finding) => finding.warnings);
    const signed = this.columns.filter(
      ({ binding, currencies }) =>
        currencies.size > 0 && binding.field.type === 'currency' && !binding.layout?.isLegacy,
    );
    for (const { binding, currencies } of signed)
      warnings.push(...((await binding.checkCurrencies?.(currencies)) ?? []));
    return {
      formats: Object.fromEntries(formats),
      plain: [...new Set(findings.map(({ name }) => name))].filter((name) => !unplain.has(name)),
      hasCurrencySigns: signed.length > 0,
      toCompare: { suspects: having('suspects'), clears: having('clears') },
      warnings: [...new Set(warnings)],
      notes: findings.flatMap(({ notes }) => notes),
    };
  }
}
