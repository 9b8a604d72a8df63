import type { ObjectDescribe } from '../salesforce/describe.js';

const HOUSEHOLD = /household|^HH_Account$/i;

/** What shows an account to be a person or a household. The second is the Nonprofit Success Pack's. */
export const ACCOUNT_MARKS = ['IsPersonAccount', 'npe01__SYSTEMIsIndividual__c', 'Type', 'RecordTypeId', 'Name'];

/** Tells, from the cells of the fields in `read`, whether an account stands for people. */
export function personalAccountTest(account: ObjectDescribe, read: string[]): (cells: string[]) => boolean {
  const [person, individual, type, recordType, name] = ACCOUNT_MARKS.map((each) => read.indexOf(each));
  const { recordTypeInfos = [] } = account as {
    recordTypeInfos?: Array<{ developerName: string; recordTypeId: string }>;
  };
  const households = new Set(
    recordTypeInfos.flatMap(({ developerName, recordTypeId }) => (HOUSEHOLD.test(developerName) ? recordTypeId : [])),
  );
  return (cells) =>
    cells[person] === 'true' ||
    cells[individual] === 'true' ||
    households.has(cells[recordType]) ||
    HOUSEHOLD.test(cells[type] ?? '') ||
    / household$/i.test(cells[name] ?? '');
}
