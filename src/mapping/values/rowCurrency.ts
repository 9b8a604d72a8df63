import type { Step } from '../../model/plan.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../../salesforce/describe.js';
import { type Binding, CLEAR } from '../columns/binding.js';
import { BadCell, wrongType } from './badCell.js';
import { isCode, mayBeSameCurrency } from './currencies.js';
import { PLAIN_NUMBER, readNumber } from './numbers.js';
import { picklistConverter } from './picklists.js';
import { SuspectCell } from './suspects.js';

/** Only an org with several currencies has this field. */
export const currencyFieldOf = (object: ObjectDescribe): Field | undefined => fieldNamed(object, 'CurrencyIsoCode');

/** The currency's code or symbol in the row's amount, or ''. */
function signOf(amount: Binding, cells: string[]): string {
  const text = amount.read(cells).trim();
  const unit = PLAIN_NUMBER.test(text) ? '' : (readNumber(text, amount.field)?.unit ?? '');
  return unit === '%' ? '' : unit;
}

/** Makes the amounts' signs set a new record's currency, and fails a row whose amounts might be stored in another. */
export function withRowCurrency(bindings: Binding[], step: Step, object: ObjectDescribe): Binding[] {
  const field = currencyFieldOf(object);
  if (!field) return bindings;
  const amounts = bindings.filter((binding) => binding.field.type === 'currency');
  const stated = bindings.find((binding) => binding.field === field);
  const active = field.picklistValues.filter((entry) => entry.active).map(({ value }) => value);
  const toCode = picklistConverter(field);
  const canSet = step.operation !== 'update' && field.createable;

  const statedIn = (cells: string[]): string => stated?.read(cells).trim() ?? '';
  const isStated = (text: string): boolean => text !== '' && text !== CLEAR;
  const codeOf = (cells: string[]): string => {
    const text = statedIn(cells);
    if (!canSet || isStated(text)) return text;
    const signs = amounts.map((amount) => signOf(amount, cells)).filter(Boolean);
    const fitting = active.filter((code) => signs.length > 0 && mayBeSameCurrency(signs[0], code));
    return signs.find(isCode) ?? (fitting.length === 1 ? fitting[0] : text);
  };
  const [unclear, unchecked] = [wrongType('whichCurrency', [active.join(', ')]), new SuspectCell('uncheckedCurrency')];
  const checked = (amount: Binding): Binding => ({
    ...amount,
    check(cells, recordCurrency = step.operation === 'insert' ? null : undefined) {
      const fault = amount.check?.(cells);
      const sign = signOf(amount, cells);
      if (fault ?? sign === '') return fault;
      if (!isStated(statedIn(cells))) {
        if (recordCurrency)
          return mayBeSameCurrency(sign, recordCurrency) ? undefined : wrongType('otherCurrency', [recordCurrency]);
        if (recordCurrency === undefined || !canSet) return unchecked;
      }
      const text = codeOf(cells);
      if (!isStated(text)) return unclear;
      const code = toCode(text);
      if (code instanceof BadCell) return code;
      return mayBeSameCurrency(sign, code) ? undefined : wrongType('otherCurrency', [code]);
    },
  });

  const others = bindings.filter((binding) => binding !== stated);
  const currency = stated ?? (canSet && { field, column: field.name, conditional: true });
  return [
    ...others.map((binding) => (amounts.includes(binding) ? checked(binding) : binding)),
    ...(currency ? [{ ...currency, read: codeOf }] : []),
  ];
}
