import type { Step } from '../../model/plan.js';
import type { Table } from '../columns/bindColumns.js';
import { type Binding, type Destination, isVerbatimColumn, valueField } from '../columns/binding.js';
import type { Layout } from '../columns/layout.js';
import { columnIndex, placesOf } from '../columns/mapping.js';
import type * as Formulas from '../formulas/formula.js';
import { BadCell } from '../values/badCell.js';
import { computed, oncePerRow } from './computed.js';
import { messages } from './shapingMessages.js';
import { detailedColumns, keyReader, ValueTable } from './valueTable.js';

export type Scan = (visit: (cells: string[], line: number) => void) => Promise<void>;

const hasTable = ({ values, default: forBlank, otherwise, keepOthers }: ValueTable['details']): boolean =>
  (values ?? forBlank ?? otherwise ?? keepOthers) !== undefined;

const hasFormulas = ({ formulas = {}, filter }: Step): boolean => Boolean(filter) || Object.keys(formulas).length > 0;

/** `now` is when the run began. */
export const clockOf = (step: Step, now: string): Layout['clock'] =>
  hasFormulas(step) ? { now, zone: step.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone } : undefined;

/** A step's filter, formulas and tables, made ready for its columns. A step that has none has no `Shaping`. */
export class Shaping {
  public readonly filter?: Formulas.Formula<boolean>;
  public readonly formulas: Array<Formulas.Formula<string>> = [];
  /** By the places of their column, which may join several. */
  public readonly tables = new Map<string, ValueTable>();

  private constructor(
    public readonly table: Table,
    private readonly layout: Pick<Layout, 'clock' | 'formats'>,
    private readonly compiler?: typeof Formulas,
  ) {
    const { step, header } = table;
    const filter = step.filter ? compiler?.compileFilter(step.filter, { ...table, ...layout }) : undefined;
    this.filter = filter && { ...filter, run: oncePerRow(filter.run) };
    for (const [column, details] of detailedColumns(step).filter(([, each]) => hasTable(each))) {
      const places = placesOf(header, column);
      if (places.length > 0)
        this.tables.set(places.join(), new ValueTable(step, column, details, keyReader(step, header, places)));
    }
  }

  public static async of(table: Table, layout: Pick<Layout, 'clock' | 'formats'> = {}): Promise<Shaping | undefined> {
    const { step } = table;
    if (hasFormulas(step)) return new Shaping(table, layout, await import('../formulas/formula.js'));
    const isShaped = step.fallbackOwner ?? detailedColumns(step).some(([, each]) => hasTable(each) || each.objectFrom);
    return isShaped ? new Shaping(table, layout) : undefined;
  }

  /** The places of the columns that shaping reads, and that therefore need no field. Throws at a mistake in a formula. */
  public inputs(): number[] {
    const { step, header } = this.table;
    return [
      ...(this.filter?.places ?? []),
      ...Object.keys(step.formulas ?? {}).flatMap((target) => this.compile(target).places),
      ...detailedColumns(step).flatMap(([, { objectFrom }]) => (objectFrom ? columnIndex(header, objectFrom) : [])),
    ];
  }

  /** The row is to be loaded. One whose filter cannot be computed is neither kept nor left out: it fails. */
  public keeps(cells: string[]): boolean {
    return !this.filter || this.filter.run(cells) === true;
  }

  /** `binding` with the formula that the step has for `target`. */
  public withFormula(binding: Binding, target: string): Binding {
    const formula = this.compile(target, binding);
    this.formulas.push(formula);
    const isVerbatim = formula.places.every((place) => isVerbatimColumn(this.table.header[place], this.table.step));
    return {
      ...binding,
      ...computed(formula.run),
      shapedFrom: formula.places,
      usesClock: formula.usesClock,
      isVerbatim,
    };
  }

  /** `binding` with the table and default of the column at `places`. */
  public withTable(binding: Binding, places: number[]): Binding {
    const type = binding.fromSteps ? 'string' : valueField(binding).type;
    const translate = this.tables.get(places.join())?.translator((cells) => binding.read(cells), type);
    return translate ? { ...binding, ...computed(translate), shapedFrom: places } : binding;
  }

  /** `binding`, failing the rows whose filter cannot be computed. */
  public withFilter(binding: Binding): Binding {
    const { filter } = this;
    if (!filter) return binding;
    const check: Binding['check'] = (cells) => {
      const kept = filter.run(cells);
      if (!(kept instanceof BadCell)) return binding.check?.(cells);
      const { value = '', column = messages.getMessage('info.filter') } = kept.cell ?? {};
      return new BadCell(kept.code, messages.getMessage('reason.filter', [kept.reason])).about(value, column);
    };
    return { ...binding, check };
  }

  private compile(target: string, destination?: Destination): Formulas.Formula<string> {
    const { table, layout, compiler } = this;
    const formula = table.step.formulas?.[target] as string;
    return (compiler as typeof Formulas).compileFormula(
      target,
      formula,
      { ...table, ...layout },
      destination && valueField(destination),
    );
  }
}
