const SYMBOL = /^(?:[A-Z]{0,3}\p{Sc}|kr\.?|zł|Kč|Ft|Fr\.?|lei|Rs\.?|Rp|RM|R|円|元)$/u;

let codes: Set<string> | undefined;
const isCode = (text: string): boolean => (codes ??= new Set(Intl.supportedValuesOf('currency'))).has(text);

export const isCurrencySign = (text: string): boolean => SYMBOL.test(text) || isCode(text);

/** Whether two signs can stand for one currency, as € and EUR do. */
export function mayBeSameCurrency(one: string, other: string): boolean {
  if (isCode(one) === isCode(other)) return one === other;
  const [currency, symbol] = isCode(one) ? [one, other] : [other, one];
  return (['symbol', 'narrowSymbol'] as const).some((currencyDisplay) =>
    new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay })
      .formatToParts(1)
      .some(({ type, value }) => type === 'currency' && value === symbol),
  );
}
