import type { OrgClient } from '../client.js';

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
export async function* jobPages(client: OrgClient): AsyncGenerator<ListedJob[]> {
  type Page = { records: ListedJob[]; nextRecordsUrl?: string | null };
  for (let path: Page['nextRecordsUrl'] = client.rest('jobs/ingest'); path;) {
    const page: Page = await client.json({ path });
    yield page.records;
    path = page.nextRecordsUrl;
  }
}
