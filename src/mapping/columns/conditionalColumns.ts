import type { Step } from '../../model/plan.js';
import type { ObjectDescribe } from '../../salesforce/describe.js';
import { shownText } from '../../source/typedCell.js';
import { parseBoolean } from '../values/booleans.js';
import { type Binding, CLEAR } from './binding.js';
import { matchFields } from './matchColumn.js';

export const PERSON_FIELD = /^(?:Person[A-Z][^_]*|.*__pc|FirstName|MiddleName|LastName|Suffix|Salutation)$/;

const isBlank = (text: string): boolean => text.trim() === '';

/** Of several columns for one lookup a row uses one, and the blanks in the others say nothing. */
export function shareLookups(step: Step, bindings: Binding[]): Binding[] {
  return bindings.map((binding) => {
    const sharing = bindings.filter(({ field }) => field === binding.field);
    if (sharing.length === 1) return binding;
    const clears = step.blankClears && binding.field.nillable && binding === sharing[0];
    const read = (cells: string[]): string =>
      sharing.every((each) => isBlank(each.read(cells))) ? CLEAR : binding.read(cells);
    return { ...binding, conditional: true, ...(clears && { read }) };
  });
}

/** The place of the column IsPersonAccount, or -1. It cannot be written, but tells which fields a row may have. */
export const personFlagPlace = (header: string[], object: ObjectDescribe): number =>
  object.name === 'Account'
    ? header.findIndex((column) => matchFields(column, object)[0]?.name === 'IsPersonAccount')
    : -1;

/** The org refuses Name on a person account, and a person's fields on a business. */
export function splitPersonAccounts(step: Step, bindings: Binding[], flagPlace: number): Binding[] {
  return bindings.map((binding) => {
    const isPersonField = PERSON_FIELD.test(binding.field.name);
    if (!isPersonField && binding.field.name !== 'Name') return binding;
    const otherKind = String(!isPersonField);
    const blank = step.blankClears && binding.field.nillable ? CLEAR : '';
    return {
      ...binding,
      conditional: true,
      read(cells) {
        const flag = parseBoolean(shownText(cells[flagPlace]).trim());
        if (flag === otherKind) return '';
        const raw = binding.read(cells);
        return flag && isBlank(raw) ? blank : raw;
      },
    };
  });
}
