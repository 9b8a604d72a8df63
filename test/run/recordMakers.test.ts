import { expect } from 'chai';
import sinon from 'sinon';
import { CREATED, OutcomeList, RowState } from '../../src/model/outcome.js';
import { makersOf } from '../../src/run/outcomes/recordMakers.js';
import { inRun, load } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts } from '../support/loads.js';

describe('what a run knows of new records', () => {
  const home = useHome();

  it('is looked up again only for a new record, or after a new outcome', async () => {
    const org = await home.startOrg();
    const [late] = addAccounts(org, 1);
    const report = await load(home, org, 'Name,Site\nA,x\nB,x\n,x', { object: 'Account' });
    const [one, other] = report.files.succeeded.map((row) => row.sf__Id);
    await inRun(home, report, (store) => {
      const reads = sinon.spy(store.outcomes(0), 'idOf');
      const look = (...ids) => {
        reads.resetHistory();
        const makers = makersOf(store, { step: 0, object: 'Account' }, new Map(ids.map((id) => [id, 0])));
        return [[...makers.keys()], reads.called];
      };
      expect(look(one, late)).to.deep.equal([[one], true]);
      expect(look(one, late)).to.deep.equal([[one], false]);
      expect(look(one, other, late)).to.deep.equal([[one, other], true]);
      const list = new OutcomeList();
      list.add(2, RowState.saved | CREATED, late);
      store.outcomes(0).commit(list);
      expect(look(one, other, late)).to.deep.equal([[one, other, late], true]);
    });
  });
});
