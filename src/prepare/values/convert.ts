import type { Step } from '../../plan/schema.js';
import type { Binding } from '../columns/binding.js';
import { BadCell } from './badCell.js';
import type { ColumnFormats } from './formatSurvey.js';

export { BadCell };

export function converterFor(binding: Binding, step: Step, formats: ColumnFormats): (raw: string) => string | BadCell {
  void formats;
  return (raw) => (raw === '' && step.blankClears && binding.field.nillable ? '#N/A' : raw);
}
