import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { scratchCipher } from '../model/scratchCipher.js';
import { OWNER_ONLY } from './database.js';
import { readExactly } from './lineFile.js';
import { cellsJoiner, ROW_END_BYTE, RowCursor, rowText } from './rowText.js';

const BLOCK_BYTES = 1 << 14;
const BLOCKS_KEPT = 512;
/** Rows start at multiples of this, so that a place in 32 GB fits 32 bits. */
const ALIGNMENT = 8;
/** Every place is greater than this. */
export const MOST_BUCKETS = BLOCK_BYTES / ALIGNMENT - 1;

type OpenBlock = { position: number; bytes: Buffer; filled: number };

/**
 * A scratch file for rows that come in one order and are wanted in another. Those of one bucket share blocks, so that
 * reading bucket after bucket takes one call to the system for a hundred rows, not one for each. It is encrypted, since
 * the rows are an org's records, and a kill leaves it behind.
 */
export class BucketFile {
  private descriptor?: number;
  private readonly join: (cells: string[]) => string;
  private open: Array<OpenBlock | undefined> = [];
  /** The first block stays empty, so that no place is small. */
  private readonly bucketOfBlock = [0];
  /** The bytes of each row that is larger than a block, by its position. */
  private readonly large = new Map<number, number>();
  private readonly kept = new Map<number, Buffer>();
  private readonly cursor = new RowCursor();
  private readonly cipher = scratchCipher();

  public constructor(
    private readonly path: string,
    columns: number,
  ) {
    this.descriptor = openSync(path, 'w+', OWNER_ONLY.file);
    this.join = cellsJoiner(columns);
  }

  /** Gives the row's place. */
  public append(bucket: number, cells: string[], number: number): number {
    const text = rowText(this.join(cells), number);
    let block = (this.open[bucket] ??= { position: this.reserve(bucket), bytes: Buffer.alloc(BLOCK_BYTES), filled: 0 });
    // A character takes at most three bytes.
    const mostBytes = block.filled + text.length * 3 <= BLOCK_BYTES ? 0 : Buffer.byteLength(text);
    if (mostBytes > BLOCK_BYTES) {
      const position = this.reserve(bucket, Math.ceil(mostBytes / BLOCK_BYTES));
      this.large.set(position, mostBytes);
      this.write(Buffer.from(text), position);
      return position / ALIGNMENT;
    }
    if (block.filled + mostBytes > BLOCK_BYTES) {
      this.write(block.bytes, block.position);
      block = this.open[bucket] = { position: this.reserve(bucket), bytes: block.bytes, filled: 0 };
    }
    const place = (block.position + block.filled) / ALIGNMENT;
    block.filled += Math.ceil(block.bytes.write(text, block.filled) / ALIGNMENT) * ALIGNMENT;
    return place;
  }

  public bucketAt(place: number): number {
    return this.bucketOfBlock[Math.floor((place * ALIGNMENT) / BLOCK_BYTES)];
  }

  /** Before the first row is read. */
  public seal(): void {
    for (const block of this.open) if (block) this.write(block.bytes, block.position);
    this.open = [];
  }

  public at(place: number): { cells: string[]; number: number } {
    const start = (place * ALIGNMENT) % BLOCK_BYTES;
    const bytes = this.blockAt(place * ALIGNMENT - start);
    const cursor = this.cursor.open(bytes.toString('utf8', start, bytes.indexOf(ROW_END_BYTE, start) + 1));
    return { cells: cursor.read(), number: cursor.number };
  }

  public remove(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    this.kept.clear();
    rmSync(this.path, { force: true });
  }

  private reserve(bucket: number, blocks = 1): number {
    const position = this.bucketOfBlock.length * BLOCK_BYTES;
    for (let block = 0; block < blocks; block++) this.bucketOfBlock.push(bucket);
    return position;
  }

  private write(bytes: Buffer, position: number): void {
    this.cipher(bytes, position);
    for (let done = 0; done < bytes.length;)
      done += writeSync(this.descriptor as number, bytes, done, bytes.length - done, position + done);
  }

  private blockAt(position: number): Buffer {
    let bytes = this.kept.get(position);
    if (bytes) return bytes;
    const largeBytes = this.large.get(position);
    if (largeBytes) bytes = Buffer.allocUnsafe(largeBytes);
    else this.kept.set(position, (bytes = this.spareBlock()));
    readExactly(this.descriptor as number, bytes, 0, bytes.length, position);
    this.cipher(bytes, position);
    return bytes;
  }

  /** That of the block which was read longest ago, once enough are kept. */
  private spareBlock(): Buffer {
    if (this.kept.size < BLOCKS_KEPT) return Buffer.allocUnsafe(BLOCK_BYTES);
    const [[position, bytes]] = this.kept;
    this.kept.delete(position);
    return bytes;
  }
}
