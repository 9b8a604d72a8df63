import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { reusedBuffer } from '../../model/reusedBuffer.js';
import { type ScratchCipher, scratchCipher } from '../../model/scratchCipher.js';
import type { CsvSink } from './resultFile.js';

/** One reply's share of a query's results. */
export type Page = {
  records: number;
  /** The locator that the org gave for what follows. */
  next?: string;
};

/** A piece is whole lines. The header is the one with no records. */
export type PageLayout = { pieces: Array<{ bytes: number; records: number }>; checksum: number };

export type StoredPage = Page & { replay(sink: CsvSink): Promise<void>; release(): void };

export type PageWriter = { file: PageFile; finish(page: Page): StoredPage; abandon(): void };

/** Where pages wait for their turn. */
export type PageShelf = {
  /** Pages stay for a later process, so even a query's only page is put there. */
  isLasting: boolean;
  /** A page that an earlier process left. */
  find(locator: string): StoredPage | undefined;
  create(locator: string): PageWriter;
};

/** A page on disk, which is read back in the pieces that it came in, so that its lines need not be found again. */
export class PageFile implements CsvSink {
  private descriptor?: number;
  private size = 0;

  public constructor(
    descriptor: number,
    public readonly layout: PageLayout = { pieces: [], checksum: 0 },
    private readonly cipher?: ScratchCipher,
  ) {
    this.descriptor = descriptor;
  }

  public header(line: Buffer): void {
    this.records(line, 0);
  }

  public records(lines: Buffer, records: number): void {
    this.layout.checksum = crc32(lines, this.layout.checksum);
    this.cipher?.(lines, this.size);
    fs.writeFileSync(this.descriptor!, lines);
    this.size += lines.length;
    this.layout.pieces.push({ bytes: lines.length, records });
  }

  public isIntact(): boolean {
    return this.pieces().reduce((sum, { lines }) => crc32(lines, sum), 0) === this.layout.checksum;
  }

  public async replay(sink: CsvSink): Promise<void> {
    for (const { lines, records } of this.pieces()) {
      if (records === 0) sink.header?.(lines);
      else sink.records(lines, records);
      // Other pages go on downloading.
      await nextTurn();
    }
  }

  public close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private *pieces(): Generator<{ lines: Buffer; records: number }> {
    const allocate = reusedBuffer();
    let position = 0;
    for (const { bytes, records } of this.layout.pieces) {
      const piece = allocate(bytes);
      const length = fs.readSync(this.descriptor!, piece, 0, bytes, position);
      this.cipher?.(piece, position);
      yield { lines: piece.subarray(0, length), records };
      position += bytes;
    }
  }
}

/** For pages that nobody will come back to. They may hold values that are yet to be masked, so each file has no name. */
export const scratchShelf: PageShelf = {
  isLasting: false,
  find: () => undefined,
  create() {
    const path = join(tmpdir(), `sf-bulkload-${randomUUID()}`);
    const file = new PageFile(fs.openSync(path, 'wx+', 0o600), undefined, scratchCipher());
    fs.rmSync(path);
    const release = (): void => file.close();
    return {
      file,
      finish: (page) => ({ ...page, replay: async (sink) => file.replay(sink), release }),
      abandon: release,
    };
  },
};
