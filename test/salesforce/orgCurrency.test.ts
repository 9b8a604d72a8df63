import { expect } from 'chai';
import { OrgRefusal } from '../../src/model/errors.js';
import { soleCurrency } from '../../src/salesforce/orgCurrency.js';

/** An org that refuses whatever it is given no answer for. */
const orgWith = ({ features, locale }) => ({
  rest: (path) => path,
  json(request) {
    return this.send(request);
  },
  async send({ path }) {
    if (features && path === 'connect/organization') return { features };
    if (locale && path.startsWith('query')) return { done: true, records: [{ DefaultLocaleSidKey: locale }] };
    throw new OrgRefusal(404, 'NOT_FOUND', 'The requested resource does not exist');
  },
});

describe("an org's only currency", () => {
  it('is what the org says, whatever its locale', async () => {
    const features = { multiCurrency: false, defaultCurrencyIsoCode: 'EUR' };
    expect(await soleCurrency(orgWith({ features, locale: 'en_US' }))).to.equal('EUR');
  });

  it("is otherwise that of the locale's country", async () => {
    const currencies = { en_US: 'USD', de_DE_EURO: 'EUR', en_GB: 'GBP', de_CH: 'CHF', pt_BR: 'BRL', ja_JP: 'JPY' };
    for (const [locale, code] of Object.entries(currencies))
      expect(await soleCurrency(orgWith({ locale }))).to.equal(code);
  });

  it('is unknown in an org that has several, or tells nothing', async () => {
    expect(await soleCurrency(orgWith({ features: { multiCurrency: true }, locale: 'en_US' }))).to.equal(undefined);
    expect(await soleCurrency(orgWith({}))).to.equal(undefined);
  });
});
