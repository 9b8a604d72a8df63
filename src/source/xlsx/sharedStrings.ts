import { MEGABYTE } from './archive.js';
import { parseWhole, TextRuns } from './xmlPart.js';

const MOST_BYTES = 256 * MEGABYTE;
const PAGE_STRINGS = 256;
/** A long text that many cells share is decoded once. */
const LONG_BYTES = 1024;
const MOST_LONG = 32;

type Page = { bytes: Buffer; ends: Uint32Array };

/** The texts that a workbook's cells refer to by number. They are kept as bytes, in a fraction of the memory. */
export class SharedStrings {
  private readonly pages: Page[] = [];
  private readonly long = new Map<number, string>();

  public static async read(path: string, name?: string): Promise<SharedStrings> {
    const strings = new SharedStrings();
    if (name === undefined) return strings;
    const runs = new TextRuns(path);
    let texts: Buffer[] = [];
    await parseWhole(
      { path, name, mostBytes: MOST_BYTES },
      {
        open: (tag) => runs.open(tag),
        text: (text) => runs.add(text),
        close(tag) {
          runs.close(tag);
          if (tag !== 'si') return;
          if (texts.push(Buffer.from(runs.take())) < PAGE_STRINGS) return;
          strings.addPage(texts);
          texts = [];
        },
      },
    );
    strings.addPage(texts);
    return strings;
  }

  public at(index: number): string | undefined {
    const page = this.pages[Math.floor(index / PAGE_STRINGS)] as Page | undefined;
    const end = page?.ends[index % PAGE_STRINGS];
    if (!page || end === undefined) return undefined;
    const start = index % PAGE_STRINGS === 0 ? 0 : page.ends[(index % PAGE_STRINGS) - 1];
    if (end - start < LONG_BYTES) return page.bytes.toString('utf8', start, end);
    if (this.long.size > MOST_LONG) this.long.clear();
    if (!this.long.has(index)) this.long.set(index, page.bytes.toString('utf8', start, end));
    return this.long.get(index);
  }

  private addPage(texts: Buffer[]): void {
    let end = 0;
    const ends = Uint32Array.from(texts, (text) => (end += text.length));
    // Buffer.concat would keep alive the pool that the short-lived buffers came from.
    const bytes = Buffer.alloc(end);
    texts.forEach((text, index) => bytes.set(text, ends[index] - text.length));
    this.pages.push({ bytes, ends });
  }
}
