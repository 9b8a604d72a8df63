/** Gives a buffer of so many bytes, whose content is undefined. */
export type Allocate = (bytes: number) => Buffer;

const HEADROOM = 1.125;

/** Each buffer that it gives replaces the one before. V8 lets 64 MB of discarded ones pile up before it frees any. */
export function reusedBuffer(): Allocate {
  let whole = Buffer.alloc(0);
  return (bytes) => {
    if (bytes > whole.length) whole = Buffer.allocUnsafe(Math.ceil(bytes * HEADROOM));
    return whole.subarray(0, bytes);
  };
}
