import type { Org } from '@salesforce/core';
import { OrgClient } from './client.js';
import { OrgSchema } from './describe.js';
import { sessionOf } from './session.js';

/** An org as the engine sees it. */
export type ConnectedOrg = { client: OrgClient; schema: OrgSchema };

export function connect(org: Org, apiVersion?: string): ConnectedOrg {
  const client = new OrgClient(sessionOf(org, apiVersion));
  return { client, schema: new OrgSchema(client) };
}
