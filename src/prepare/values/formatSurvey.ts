import type { Step } from '../../plan/schema.js';
import type { Binding } from '../columns/binding.js';

export type ColumnFormat = Pick<Step, 'dateFormat' | 'decimalSeparator'>;

/** How each column spells its values, by `Binding.column`. */
export type ColumnFormats = Record<string, ColumnFormat>;

export class FormatSurvey {
  public constructor(
    private readonly step: Step,
    private readonly bindings: Binding[],
  ) {}

  public observe(cells: string[], line: number): void {
    void [cells, line];
  }

  public conclude(): { formats: ColumnFormats; warnings: string[] } {
    const { dateFormat, decimalSeparator } = this.step;
    const formats = Object.fromEntries(this.bindings.map(({ column }) => [column, { dateFormat, decimalSeparator }]));
    return { formats, warnings: [] };
  }
}

/** The step options that say the same as `formats`, where all columns agree. */
export function pinnedFormats(formats: ColumnFormats): ColumnFormat {
  return Object.values(formats)[0] ?? {};
}
