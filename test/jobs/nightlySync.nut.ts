import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, times } from '../support/loads.js';
import { userAt } from './user.js';

const LOAD = '-o prod -f memos.csv -s Memo__c -i Ext__c';
const RUN = `run ${LOAD} --skip-unchanged --max-failures 1000 --output-dir out`;
const OUTAGE_SECONDS = 3;

describe('the guide to a nightly sync', () => {
  const home = useHome();

  it('waits out a short outage, heals after a long one, and deletes only when told to', async () => {
    const org = await home.startOrg({}, { alias: 'prod' });
    const sf = userAt(home);
    addAccounts(org, 10);
    const names = () => org.records('Memo__c').map(({ Name }) => Name);
    const deliver = (rows) => {
      const lines = rows.map((name, row) => `M${row},${name},A${row % 10}`);
      home.write('memos.csv', csv('Ext__c,Name,Account__r.Ext__c', lines));
      return rows;
    };
    const outage = (seconds) => org.configure({ faults: [{ kind: 'outage', on: 'addBatch', nth: 1, seconds }] });

    const first = deliver(times(600, (row) => `Memo ${row}`));
    outage(1);
    expect((await sf(RUN)).text).to.include('Trying again');
    expect(names()).to.have.members(first);

    const second = deliver(first.slice(0, 590).map((name, row) => (row < 300 ? `${name} again` : name)));
    outage(OUTAGE_SECONDS);
    await sf(RUN, 69, { SF_BULKLOAD_PATIENCE: '0.2' });
    await sleep(OUTAGE_SECONDS * 1000);

    expect((await sf('status --jobs -o prod')).text).to.match(/upsert Memo__c[^]*batches in 24 hours/);
    await sf('cancel');
    await sf('clean --older-than 14 --no-prompt');
    expect((await sf(RUN)).text).to.include('Updated: 300. Unchanged, and not sent: 290.');
    expect(names()).to.have.members([...second, ...first.slice(590)]);

    home.write('memos.csv', home.read('memos.csv').slice(0, -8));
    await sf(RUN, 1);
    deliver(second);

    await sf(`diff ${LOAD} --absent --output-dir out`);
    await sf('run -o prod -f out/Memo__c-absent.csv -s Memo__c --operation delete --no-prompt');
    expect(names()).to.have.members(second);

    const quiet = await sf(RUN);
    expect([quiet.text.includes('Unchanged, and not sent: 590.'), quiet.next]).to.deep.equal([true, undefined]);
  });
});
