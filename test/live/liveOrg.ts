import { Org } from '@salesforce/core';

export const alias = process.env.BULKLOAD_LIVE_ORG;
if (!alias) {
  console.error(
    'No org to test against. Set BULKLOAD_LIVE_ORG to the alias of a scratch org or sandbox that sf is logged in to.',
  );
  process.exit(1);
}

export async function liveOrg() {
  const org = await Org.create({ aliasOrUsername: alias });
  const { IsSandbox } = await org.getConnection().singleRecordQuery('SELECT IsSandbox FROM Organization');
  if (!IsSandbox) throw new Error(`${alias} is not a scratch org or a sandbox, so nothing is loaded into it.`);
  return org;
}
