const SYMBOL = /^(?:[A-Z]{0,3}\p{Sc}|kr\.?|zł|Kč|Ft|Fr\.?|lei|Rs\.?|Rp|RM|R|円|元)$/u;

let codes: Set<string> | undefined;
export const isCode = (text: string): boolean => (codes ??= new Set(Intl.supportedValuesOf('currency'))).has(text);

export const isCurrencySign = (text: string): boolean => SYMBOL.test(text) || isCode(text);

/** Signs that people write and Intl does not. */
const LOCAL_SIGNS: Record<string, RegExp> = {
  CHF: /^Fr\.?$/,
  CNY: /^[元￥]$/,
  JPY: /^[円￥]$/,
  INR: /^Rs\.?$/,
};

const symbols = new Map<string, string[]>();

function symbolsOf(currency: string): string[] {
  const known =
    symbols.get(currency) ??
    (['symbol', 'narrowSymbol'] as const).flatMap((currencyDisplay) =>
      new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay })
        .formatToParts(1)
        .flatMap(({ type, value }) => (type === 'currency' ? value : [])),
    );
  symbols.set(currency, known);
  return known;
}

/** Whether two signs can stand for one currency, as € and EUR do, or US$ and USD. */
export function mayBeSameCurrency(one: string, other: string): boolean {
  if (isCode(one) === isCode(other)) return one === other;
  const [currency, symbol] = isCode(one) ? [one, other] : [other, one];
  if (LOCAL_SIGNS[currency]?.test(symbol)) return true;
  return symbolsOf(currency).some(
    (own) =>
      symbol === own ||
      symbol === `${own}.` ||
      (symbol.endsWith(own) && currency.startsWith(symbol.slice(0, -own.length))),
  );
}
