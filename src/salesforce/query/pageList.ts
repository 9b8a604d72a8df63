import { unlessRefused } from '../../model/errors.js';
import type { OrgClient } from '../client.js';

type Link = { resultUrl?: string; resultLink?: string };
/** Salesforce's guide and the clients that work with it disagree on the names. */
type Listing = Partial<
  Record<'resultPages' | 'resultChunks', Link[]> & Record<'nextRecordsUrl' | 'nextRecordUrl', string | null>
> & { done?: boolean };

const FIRST_VERSION = 58;

/** Nothing else of a link is used: some lack the start of their path. */
const locatorOf = (link?: string | null): string =>
  URL.parse((link ?? '').replaceAll('+', '%2B'), 'https://org.invalid')?.searchParams.get('locator') ?? '';

/** The locators at which the pages of a finished query start, a few at a time. It ends where the org will not say. */
export async function* listPages(client: OrgClient, jobPath: string): AsyncGenerator<string[]> {
  if (Number(client.session.apiVersion) < FIRST_VERSION) return;
  const asked = new Set<string>();
  for (let from = ''; !asked.has(from);) {
    asked.add(from);
    const path = `${jobPath}/resultPages${from && `?locator=${encodeURIComponent(from)}`}`;
    const listing = await unlessRefused(client.json<Listing | null>({ path, optional: true }));
    const links = listing?.resultPages ?? listing?.resultChunks;
    if (!listing || !Array.isArray(links)) return;
    yield links.map((link) => locatorOf(link.resultUrl ?? link.resultLink));
    if (listing.done) return;
    from = locatorOf(listing.nextRecordsUrl ?? listing.nextRecordUrl);
  }
}
