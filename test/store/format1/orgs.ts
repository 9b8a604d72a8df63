// The orgs that the fixtures were written against. Fixed series give them the same Ids each time that they start.
import { addAccounts, times } from '../../support/loads.js';

export async function startTarget(home) {
  const validationRules = [{ object: 'Memo__c', field: 'Code__c', pattern: '^bad', message: 'Bad code.' }];
  const org = await home.startOrg({ orgSeries: 'Tgt', validationRules });
  addAccounts(org, 3);
  return org;
}

export async function startSource(home) {
  const org = await home.startOrg({ orgSeries: 'Src' }, { alias: 'source' });
  const firms = org.insert(
    'Account',
    times(4, (firm) => ({ Name: `Firm ${firm}` })),
  );
  org.insert(
    'Contact',
    times(8, (person) => ({ LastName: `Person ${person}`, AccountId: firms[person % 4] })),
  );
  return org;
}
