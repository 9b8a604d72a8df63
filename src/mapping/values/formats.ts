import type { Step } from '../../model/plan.js';

export type ColumnFormat = Pick<Step, 'dateFormat' | 'decimalSeparator'>;

/** How each column spells its values, by `Binding.column`. */
export type ColumnFormats = Record<string, ColumnFormat>;

/** The step options that say the same as `formats`. One on which the columns differ is left to be found each time. */
export function pinnedFormats(formats: ColumnFormats): ColumnFormat {
  const agreed = <Option extends keyof ColumnFormat>(option: Option): ColumnFormat => {
    const values = new Set(Object.values(formats).flatMap((format) => format[option] ?? []));
    return values.size === 1 ? { [option]: [...values][0] } : {};
  };
  return { ...agreed('dateFormat'), ...agreed('decimalSeparator') };
}
