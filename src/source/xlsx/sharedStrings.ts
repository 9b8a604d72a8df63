import { MEGABYTE } from './archive.js';
import { parseWhole, TextRuns } from './xmlPart.js';

const MOST_BYTES = 256 * MEGABYTE;
/** A long text that many cells share is decoded once. */
const LONG_BYTES = 1024;
const MOST_LONG = 32;
/** A workbook is opened several times for each sheet, and large buffers would bring on a full collection every few times. */
const FIRST_BYTES = 1024;

/**
 * The texts that a workbook's cells refer to by number. They are kept as bytes, in a fraction of the memory, and in
 * buffers that grow in place: many small ones would stay with the process after they were collected.
 */
export class SharedStrings {
  private readonly text = growing();
  private readonly offsets = growing();
  private bytes = Buffer.from(this.text, 0, FIRST_BYTES);
  /** Where each text starts, and then where the last ends. */
  private readonly starts = new Uint32Array(this.offsets);
  private count = 0;
  private readonly long = new Map<number, string>();

  public static async read(path: string, name?: string): Promise<SharedStrings> {
    const strings = new SharedStrings();
    if (name === undefined) return strings;
    const runs = new TextRuns(path);
    await parseWhole(
      { path, name, mostBytes: MOST_BYTES },
      {
        open: (tag) => runs.open(tag),
        text: (text) => runs.add(text),
        close(tag) {
          runs.close(tag);
          if (tag === 'si') strings.add(runs.take());
        },
      },
    );
    return strings;
  }

  public at(index: number): string | undefined {
    if (!Number.isInteger(index) || index < 0 || index >= this.count) return undefined;
    const [start, end] = [this.starts[index], this.starts[index + 1]];
    if (end - start < LONG_BYTES) return this.bytes.toString('utf8', start, end);
    if (this.long.size > MOST_LONG) this.long.clear();
    if (!this.long.has(index)) this.long.set(index, this.bytes.toString('utf8', start, end));
    return this.long.get(index);
  }

  private add(text: string): void {
    const start = this.starts[this.count++];
    if (this.count === this.starts.length) this.offsets.resize(withRoom(this.offsets.byteLength));
    // A character takes at most three bytes.
    const mostEnd = start + text.length * 3;
    if (mostEnd > this.bytes.length) {
      this.text.resize(withRoom(mostEnd));
      this.bytes = Buffer.from(this.text, 0, this.text.byteLength);
    }
    this.starts[this.count] = start + this.bytes.write(text, start);
  }
}

const withRoom = (bytes: number): number => bytes + Math.min(bytes, MEGABYTE);

/** A text takes fewer bytes here than in its XML, so only the room ahead can go beyond `MOST_BYTES`. */
const growing = (): ArrayBuffer => new ArrayBuffer(FIRST_BYTES, { maxByteLength: MOST_BYTES + 8 * MEGABYTE });
