import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { AuthInfo, StateAggregator } from '@salesforce/core';
import type { PracticeOrg } from './practiceOrg.js';

const LOGOUT_CHECK_MS = 250;

/** Other commands change sf's aliases while the org runs, so what was read earlier will not do. */
async function freshState(): Promise<StateAggregator> {
  await StateAggregator.clearInstanceAsync();
  return StateAggregator.getInstance();
}

/** The username that this alias, or this username, already stands for. */
export async function holderOf(alias: string): Promise<string | undefined> {
  const { aliases, orgs } = await freshState();
  return aliases.getUsername(alias) ?? ((await orgs.hasFile(alias)) ? alias : undefined);
}

/** Logs sf in to the org. The default org is left alone. */
export async function register(org: PracticeOrg, alias: string): Promise<void> {
  const { username, orgId, url, token, refreshToken } = org;
  const known = { username, orgId, instanceUrl: url, loginUrl: url, isDevHub: false, namespacePrefix: null };
  // With all of these given, sf asks the org nothing, so no fault or allowance can get in the way.
  const auth = await AuthInfo.create({ username, accessTokenOptions: { accessToken: token, ...known } });
  await auth.save({
    refreshToken,
    instanceApiVersion: org.apiVersion,
    instanceApiVersionLastRetrieved: new Date().toISOString(),
  });
  await auth.setAlias(alias);
}

/** Resolves after `sf org logout`, or once `signal` aborts. */
export async function untilLoggedOut({ username }: PracticeOrg, signal: AbortSignal): Promise<void> {
  const path = (await StateAggregator.getInstance()).orgs.getPath(username);
  while (existsSync(path) && !signal.aborted) await sleep(LOGOUT_CHECK_MS);
}

export async function unregister({ username }: PracticeOrg): Promise<void> {
  const { aliases, orgs } = await freshState();
  await aliases.unsetValuesAndSave([username]);
  await rm(orgs.getPath(username), { force: true });
}
