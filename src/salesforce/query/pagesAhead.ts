import { OrgOutage } from '../../model/errors.js';
import type { Page, PageShelf, PageWriter, StoredPage } from './pageFile.js';
import type { CsvSink } from './resultFile.js';

/** Gives a page's lines to `sink`. `onNext` hears of the next page as soon as the org names it. */
export type FetchPage = (locator: string, sink: CsvSink, onNext?: (locator: string) => void) => Promise<Page>;

/** An org allows 25 long requests at once, for all its users together. */
export const PAGES_AT_ONCE = 10;

/**
 * Downloads pages side by side to a shelf, before their turn. It only saves time: a page that the org or the disk
 * refuses is left to be read straight from the org.
 */
export class PagesAhead {
  /** Whether a reply's word of the next page is a reason to fetch that one. */
  public followsReplies = false;

  private readonly known = new Set<string>();
  private readonly queue = new Set<string>();
  private readonly started = new Map<string, Promise<StoredPage | undefined>>();
  private mostStarted = 2 * PAGES_AT_ONCE;
  private awaited?: string;
  private running = 0;
  private isClosed = false;
  private hasGivenUp = false;

  public constructor(
    private readonly shelf: PageShelf,
    private readonly fetchPage: FetchPage,
    private readonly onArrival?: (records: number) => void,
  ) {}

  public want(locator: string): void {
    if (this.known.has(locator)) return;
    this.known.add(locator);
    this.queue.add(locator);
    this.fill();
  }

  /** Gives a page to `sink`, whether or not it was wanted before. */
  public async read(locator: string, sink: CsvSink): Promise<Page> {
    this.awaited = locator;
    if (!this.started.has(locator) && !this.hasGivenUp) this.start(locator);
    const stored = await this.started.get(locator);
    this.started.delete(locator);
    this.fill();
    if (!stored) return this.fetchPage(locator, sink);
    try {
      await stored.replay(sink);
      return stored;
    } finally {
      stored.release();
    }
  }

  /** Downloads all these pages, which were wanted before, and counts their records. NaN if one is not to be had. */
  public async count(locators: string[]): Promise<number> {
    this.mostStarted = Infinity;
    let records = 0;
    for (const locator of locators) {
      this.fill();
      records += (await this.started.get(locator))?.records ?? NaN;
    }
    return records;
  }

  public close(): void {
    this.isClosed = true;
    for (const page of this.started.values()) page.then((stored) => stored?.release()).catch(() => {});
    this.started.clear();
  }

  private fill(): void {
    for (const locator of this.queue) {
      if (this.isClosed || this.hasGivenUp) return;
      if (this.running >= PAGES_AT_ONCE || this.started.size >= this.mostStarted) return;
      this.start(locator);
    }
  }

  private start(locator: string): void {
    this.known.add(locator);
    this.queue.delete(locator);
    this.running++;
    const page = Promise.resolve()
      .then(async () => this.download(locator))
      .finally(() => {
        this.running--;
        this.fill();
      });
    // Its failure is seen at its turn.
    page.catch(() => {});
    this.started.set(locator, page);
  }

  private async download(locator: string): Promise<StoredPage | undefined> {
    const onNext = (next?: string): void => void (next && this.followsReplies && this.want(next));
    let writer: PageWriter | undefined;
    const open = (): PageWriter => {
      if (this.isClosed) throw new Error('The query is no longer read.');
      return (writer ??= this.shelf.create(locator));
    };
    try {
      const kept = this.shelf.find(locator);
      onNext(kept?.next);
      if (kept) {
        this.onArrival?.(kept.records);
        return kept;
      }
      const sink: CsvSink = {
        header: (line) => open().file.header(line),
        records: (lines, count) => {
          open().file.records(lines, count);
          this.onArrival?.(count);
        },
      };
      const page = await this.fetchPage(locator, sink, onNext);
      return open().finish(page);
    } catch (error) {
      this.hasGivenUp = true;
      writer?.abandon();
      // Before its turn, a page may have been kept out only by the others, where the org limits requests at once.
      if (error instanceof OrgOutage && locator === this.awaited) throw error;
      return undefined;
    }
  }
}
