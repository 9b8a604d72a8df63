import { quoted } from '../../model/quoted.js';
import type { Field } from '../../salesforce/describe.js';
import type { Table } from '../columns/bindColumns.js';
import type { Binding } from '../columns/binding.js';
import { isCode, mayBeSameCurrency } from './currencies.js';
import { currencyFieldOf } from './rowCurrency.js';
import { at, messages } from './valueMessages.js';

/** For amounts whose records have no currency of their own, and so are all in the org's. */
export function orgCurrencyCheck(
  { step, object, schema }: Table,
  field: Field,
  name: string,
): Binding['checkCurrencies'] {
  if (field.type !== 'currency' || currencyFieldOf(object)) return undefined;
  return async (signs) => {
    const own = await schema.currency();
    const foreign = [...signs].filter(([sign]) => !own || !mayBeSameCurrency(sign, own));
    const where = [step.file, quoted(name)];
    const code = foreign.find(([sign]) => isCode(sign));
    if (own && code) throw messages.createError('error.foreignCurrency', [...where, at(code[1]), own], [own]);
    // A sign may be no more than the spreadsheet's format for money.
    const doubtful = own ? foreign[0] : code;
    return doubtful ? [messages.getMessage('warning.currencySign', [...where, at(doubtful[1])])] : [];
  };
}
