import { unlessRefused } from '../model/errors.js';
import type { OrgClient } from './client.js';
import { query } from './query.js';

const EURO_COUNTRIES = 'AD AT BE BG CY DE EE ES FI FR GR HR IE IT LT LU LV MC ME MT NL PT SI SK SM'.split(' ');

type Settings = { features?: { multiCurrency?: boolean; defaultCurrencyIsoCode?: string | null } };

/** The ISO code of an org's only currency. An org that does not tell it is taken to use that of its locale's country. */
export async function soleCurrency(client: OrgClient): Promise<string | undefined> {
  const request = { path: client.rest('connect/organization'), optional: true };
  const features = (await unlessRefused(client.json<Settings>(request)))?.features;
  if (features?.multiCurrency) return undefined;
  if (features?.defaultCurrencyIsoCode) return features.defaultCurrencyIsoCode;

  const soql = 'SELECT DefaultLocaleSidKey FROM Organization';
  const orgs = await unlessRefused(query<Record<string, string | null>>(client, soql, 'query', { optional: true }));
  const country = orgs?.[0]?.DefaultLocaleSidKey?.split('_')[1];
  if (!country) return undefined;
  if (EURO_COUNTRIES.includes(country)) return 'EUR';
  // Where a country has had several codes, only the one in use has a sign of its own there.
  const hasSign = (currency: string): boolean =>
    !new Intl.NumberFormat(`en-${country}`, { style: 'currency', currency, currencyDisplay: 'narrowSymbol' })
      .format(1)
      .includes(currency);
  const codes = Intl.supportedValuesOf('currency').filter((code) => code.startsWith(country));
  const inUse = codes.length === 1 ? codes : codes.filter(hasSign);
  return inUse.length === 1 ? inUse[0] : undefined;
}
