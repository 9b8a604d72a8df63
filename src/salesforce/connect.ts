import type { Connection } from '@salesforce/core';
import { type ClientOptions, OrgClient } from './client.js';
import { OrgSchema } from './describe.js';
import { sessionOf } from './session.js';

/** An org as the engine sees it. */
export type ConnectedOrg = { client: OrgClient; schema: OrgSchema };

export function connect(connection: Connection, options: ClientOptions & { apiVersion?: string } = {}): ConnectedOrg {
  const client = new OrgClient(sessionOf(connection, options.apiVersion), options);
  return { client, schema: new OrgSchema(client) };
}
