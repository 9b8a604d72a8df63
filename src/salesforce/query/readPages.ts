import { Messages } from '@salesforce/core';
import { LostReply } from '../../model/errors.js';
import type { OrgClient } from '../client.js';
import type { Page, PageShelf } from './pageFile.js';
import { listPages } from './pageList.js';
import { type FetchPage, PAGES_AT_ONCE, PagesAhead } from './pagesAhead.js';
import { type CsvSink, ResultFile } from './resultFile.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'query');

export type FinishedQuery = { client: OrgClient; path: string; total: number };

/** For pages that the client cuts: enough to be worth a request, and few enough to bound what a broken one costs. */
const PAGE_RECORDS = { least: 10_000, most: 100_000 };
/** With so many of the org's own pages, cutting smaller ones would gain little. */
const ENOUGH_LISTED_PAGES = 5;

/**
 * Gives `sink` the records of a finished query in order, and resolves to their number.
 *
 * Each reply names the page that follows it, and that chain decides what is read. The org's list of pages lets them be
 * asked for all at once. Without a list, each is asked for as soon as the reply before it begins.
 */
export async function readPages(query: FinishedQuery, sink: CsvSink, shelf: PageShelf): Promise<number> {
  const { client, path, total } = query;
  const size = Math.min(Math.max(Math.ceil(total / PAGES_AT_ONCE), PAGE_RECORDS.least), PAGE_RECORDS.most);
  if (total <= size && !shelf.isLasting) return readOneByOne(pageFetcher(query, size), sink);

  const listing = listPages(client, path);
  const first = await listing.next();
  const firstListed = first.done ? [] : first.value;
  const isListed = firstListed.length >= Math.max(2, Math.min(ENOUGH_LISTED_PAGES, total / size));
  // A size of the client's own could run on into the next listed page.
  const ahead = new PagesAhead(shelf, pageFetcher(query, isListed ? undefined : size), sink.onArrival);
  ahead.followsReplies = !isListed;
  try {
    const listed = new Set<string>();
    const want = (locators: string[]): void => locators.forEach((each) => listed.add(each) && ahead.want(each));
    ahead.want('');
    if (isListed) {
      want(firstListed.slice(1));
      for await (const more of listing) want(more);
    }
    return await readInOrder(ahead, listed, total, sink);
  } finally {
    ahead.close();
  }
}

async function readOneByOne(fetchPage: FetchPage, sink: CsvSink): Promise<number> {
  let records = 0;
  for (let locator: Page['next'] = ''; locator !== undefined;) {
    const page: Page = await fetchPage(locator, sink);
    records += page.records;
    locator = page.next;
  }
  return records;
}

async function readInOrder(ahead: PagesAhead, unread: Set<string>, total: number, sink: CsvSink): Promise<number> {
  let records = 0;
  let isListProved = false;
  for (let locator: Page['next'] = ''; locator !== undefined;) {
    unread.delete(locator);
    const { records: count, next }: Page = await ahead.read(locator, sink);
    records += count;
    if (records > total || (records === total && (next === undefined || isListProved))) break;
    // A locator that is not listed is another name for a listed one only if the listed pages are exactly what is left.
    if (next !== undefined && !unread.has(next) && !isListProved && !ahead.followsReplies) {
      isListProved = (await ahead.count([...unread])) === total - records;
      ahead.followsReplies = !isListProved;
    }
    locator = isListProved || next === undefined ? unread.values().next().value : next;
  }
  return records;
}

const pageFetcher =
  ({ client, path, total }: FinishedQuery, maxRecords?: number): FetchPage =>
  async (locator, sink, onNext) => {
    const search = [maxRecords && `maxRecords=${maxRecords}`, locator && `locator=${encodeURIComponent(locator)}`];
    const url = `${path}/results?${search.filter(Boolean).join('&')}`.replace(/\?$/, '');
    const file = new ResultFile(sink);
    const request = { path: url, headers: { accept: 'text/csv' }, slow: true, insists: true };
    return client.send(request, async ({ headers, body }) => {
      const next = headers['sforce-locator'] ?? (total === 0 ? '' : undefined);
      if (typeof next !== 'string') throw new LostReply(messages.getMessage('info.noLocator'));
      const isLast = next === 'null' || next === '';
      if (!isLast) onNext?.(next);
      await file.read(body, Number(headers['sforce-numberofrecords'])).catch((error: unknown) => {
        // The file of no records is not known to have a header.
        if (total > 0 || !(error instanceof LostReply)) throw error;
      });
      return { records: file.records, next: isLast ? undefined : next };
    });
  };
