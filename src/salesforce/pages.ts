import type { OrgClient, Request } from './client.js';
import { asJson, type ReplyReader } from './reply.js';

export type Page<T> = { records: T[]; nextRecordsUrl?: string | null };

/** The records of a REST listing, a page at a time. */
export async function* pagesOf<T>(
  client: OrgClient,
  first: Request,
  read: ReplyReader<Page<T>> = asJson,
): AsyncGenerator<T[]> {
  for (let path: Page<T>['nextRecordsUrl'] = first.path; path;) {
    const page: Page<T> = await client.send({ ...first, path, headers: { accept: 'application/json' } }, read);
    yield page.records;
    // Only the path of a link is used, so that the token goes to no other host.
    const next = page.nextRecordsUrl && new URL(page.nextRecordsUrl, client.session.instanceUrl);
    path = next && next.pathname + next.search;
  }
}
