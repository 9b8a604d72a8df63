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
    path = page.nextRecordsUrl;
  }
}
