import { StateAggregator } from '@salesforce/core';

const aliasOf = new Map<string, string>();

/** Of an org's several aliases, one that is among the `typed` words wins. */
export async function learnAliases(typed: string[]): Promise<void> {
  const { aliases } = await StateAggregator.getInstance();
  for (const [alias, username] of Object.entries(aliases.getAll()))
    if (username && (!aliasOf.has(username) || typed.includes(alias))) aliasOf.set(username, alias);
}

/** For this computer's screen and commands. What is stored or sent on has the username, since an alias can move. */
export const orgName = (username: string): string => aliasOf.get(username) ?? username;

/** All that tells an org from another, for a question about it. */
export const orgNames = ({ username, instanceUrl }: { username: string; instanceUrl: string }): string =>
  [...new Set([orgName(username), username, instanceUrl])].join(', ');
