import { expect } from 'chai';
import { connectionTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe("a migration's second run", () => {
  const home = useHome();

  it('sends nothing when nothing has changed, and reopens only the order whose item has', async () => {
    const [prod, dev] = [await home.startOrg(), await home.startOrg()];
    const [AccountId, other] = prod.insert('Account', [{ Name: 'Buyer' }, { Name: 'Branch' }]);
    prod.update('Account', [
      { Id: other, ParentId: AccountId },
      { Id: AccountId, Site: '#N/A' },
    ]);
    prod.insert('Contact', [{ AccountId, LastName: 'Ash', Email: 'Ash@example.com' }]);
    const Pricebook2Id = prod.records('Pricebook2')[0].Id;
    const [Product2Id] = prod.insert('Product2', [{ Name: 'Pump' }]);
    const [PricebookEntryId] = prod.insert('PricebookEntry', [{ Pricebook2Id, Product2Id, UnitPrice: 5 }]);
    const order = { AccountId, Pricebook2Id, Status: 'Activated', EffectiveDate: '2026-01-01' };
    const orders = prod.insert('Order', [order, order]);
    const items = prod.insert(
      'OrderItem',
      orders.map((OrderId) => ({ OrderId, PricebookEntryId, Quantity: 1 })),
    );
    const migration = { root: { object: 'Account' }, children: [{ object: 'Contact' }, { object: 'Order' }] };
    const run = () => loaderFor(home, dev).run({ migration, source: connectionTo(prod) }, { noPrompt: true });

    const { rows } = await run();
    const again = await run();
    expect([again.state, again.batches, again.effects.unchanged]).to.deep.equal([
      'succeeded',
      0,
      rows.total - orders.length,
    ]);

    prod.update('OrderItem', [{ Id: items[0], Quantity: 2 }]);
    const changed = (await run()).steps.filter(({ effects }) => effects.updated > 0);
    expect(changed.map(({ name, effects }) => `${name} ${effects.updated}`)).to.have.members([
      'Order-draft 1',
      'OrderItem-update 1',
      'Order-status 1',
    ]);
    expect(dev.records('Order').map(({ Status }) => Status)).to.deep.equal(['Activated', 'Activated']);
  });
});
