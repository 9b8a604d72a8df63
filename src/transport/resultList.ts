import { ID_LENGTH } from '../model/outcome.js';
import type { LineResult, LineResults } from './transport.js';

const WIDTH = ID_LENGTH + 1;

/**
 * The results of a file, with those of saved rows packed into bytes. Objects that live as long as a batch would reach the
 * heap's old generation, which is swept seldom.
 */
export class ResultList implements LineResults {
  public length = 0;

  /** For each saved row its Id, and whether it is new. */
  private packed: Buffer;
  private packedText?: string;
  private readonly others = new Map<number, LineResult>();

  public constructor(expected: number) {
    this.packed = Buffer.alloc(expected * WIDTH);
  }

  public push(result: LineResult): void {
    const line = this.length++;
    if (result.state !== 'saved' || result.id.length !== ID_LENGTH) return void this.others.set(line, result);
    const start = line * WIDTH;
    if (start >= this.packed.length) this.packed = Buffer.concat([this.packed], 2 * (start + WIDTH));
    const { packed } = this;
    for (let at = 0; at < ID_LENGTH; at++) packed[start + at] = result.id.charCodeAt(at);
    packed[start + ID_LENGTH] = Number(result.created);
    this.packedText = undefined;
  }

  public at(line: number): LineResult | undefined {
    if (line >= this.length) return undefined;
    return this.others.get(line) ?? this.savedAt(line * WIDTH);
  }

  private savedAt(start: number): LineResult {
    const text = (this.packedText ??= this.packed.toString('latin1'));
    return { state: 'saved', id: text.slice(start, start + ID_LENGTH), created: this.packed[start + ID_LENGTH] === 1 };
  }
}
