const KB = 1 / 1024;

/** What most records take, whatever they hold. */
const USUAL_STORAGE_MB = 2 * KB;

const KILOBYTES: Array<[RegExp, number]> = [
  [/__c$|^(Account|Case|Contact|Contract|Event|Lead|Note|Opportunity|Order|Quote|Solution|Task)$/, 2],
  [/^CampaignMember$/, 1],
  [/^Campaign$/, 8],
  [/__kav$/, 4],
  [/^(Pricebook2|PricebookEntry|(Opportunity|Quote)LineItem|OrderItem|(Account|Opportunity)TeamMember)$/, 0],
  // Files have storage of their own, and setup and sharing take none.
  [/^(Attachment|ContentVersion|Document|User|UserRole|Group|GroupMember)$|Share$/, 0],
];

/** The data storage that one record takes. Undefined for an object of which Salesforce does not say. */
export function storageMbOf(object: string): number | undefined {
  const known = KILOBYTES.find(([names]) => names.test(object));
  return known && known[1] * KB;
}

/** For estimates, which must not be used to stop a load. */
export const likelyStorageMbOf = (object: string): number => storageMbOf(object) ?? USUAL_STORAGE_MB;
