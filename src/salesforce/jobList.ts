import type { OrgClient } from './client.js';
import { pagesOf } from './pages.js';

export type ListedJob = {
  id: string;
  /** "Classic" is a Bulk API v1 job. */
  jobType: string;
  object: string;
  operation: string;
  state: string;
  createdDate: string;
};

/** The org's load jobs of the last seven days, on both APIs, a thousand to a page and in no order. */
export const jobPages = (client: OrgClient, { optional = false } = {}): AsyncGenerator<ListedJob[]> =>
  pagesOf(client, { path: client.rest('jobs/ingest'), optional });
