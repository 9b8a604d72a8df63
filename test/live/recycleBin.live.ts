import { expect } from 'chai';
import { times } from '../support/loads.js';
import { account, insert, mark, one, query, read, remove, soap, update, usePlainRequests } from './plainRequests.js';

describe('The Recycle Bin', () => {
  usePlainRequests();

  it('answers an undelete in the order asked (shuffleUndeleteResults)', async () => {
    const ids = (
      await insert(
        'Account',
        times(8, () => ({ Name: mark })),
      )
    )
      .map(({ id }) => id)
      .reverse();
    await remove(...ids);
    expect((await soap('undelete', ids)).undeleteResponse.result.map(({ id }) => id)).to.eql(ids);
  });

  it('refuses to undelete more than 200 records (undeleteTakesOnly200)', async () => {
    const id = await account();
    expect(
      (
        await soap(
          'undelete',
          times(201, () => id),
        )
      ).Fault?.faultcode,
    ).to.include('EXCEEDED_ID_LIMIT');
  });

  it('does not undelete a cascaded child alone (cascadedChildUndeletesAlone)', async () => {
    const AccountId = await account();
    const contact = await one('Contact', { LastName: mark, AccountId });
    await remove(AccountId);
    expect((await soap('undelete', [contact])).undeleteResponse.result[0].success).to.equal('false');
  });

  it('still shows a purged record in queryAll (purgedRowsShown)', async () => {
    const id = await account();
    await remove(id);
    await soap('emptyRecycleBin', [id]);
    expect((await query(`SELECT Id FROM Account WHERE Id = '${id}'`, 'queryAll')).totalSize).to.equal(1);
  });

  it('gives back a parent with its cascaded children and the lookups to it', async () => {
    const parent = await account();
    const [contact, branch] = [
      await one('Contact', { LastName: mark, AccountId: parent }),
      await account({ Name: `${mark} branch`, ParentId: parent }),
    ];
    await remove(parent);
    await soap('undelete', [parent]);
    expect([await read('Contact', contact, 'AccountId'), await read('Account', branch, 'ParentId')]).to.eql([
      parent,
      parent,
    ]);
  });

  it('refills a lookup that was set and emptied again meanwhile', async () => {
    const [parent, other] = [await account(), await account()];
    const Id = await account({ Name: `${mark} branch`, ParentId: parent });
    await remove(parent);
    for (const ParentId of [other, null]) await update('Account', { Id, ParentId });
    await soap('undelete', [parent]);
    expect(await read('Account', Id, 'ParentId')).to.equal(parent);
  });

  it('fails the undelete of a live record and of a purged one with one code', async () => {
    const [live, purged] = [await account(), await account()];
    await remove(purged);
    await soap('emptyRecycleBin', [purged]);
    const { result } = (await soap('undelete', [live, purged])).undeleteResponse;
    expect(result.map(({ errors }) => errors?.statusCode)).to.eql(['UNDELETE_FAILED', 'UNDELETE_FAILED']);
  });
});
