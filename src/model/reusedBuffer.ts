const HEADROOM = 1.125;

/** Gives buffers of any size, each in the place of the one before. V8 lets 64 MB of discarded ones pile up. */
export function reusedBuffer(): (bytes: number) => Buffer {
  let whole = Buffer.alloc(0);
  return (bytes) => {
    if (bytes > whole.length) whole = Buffer.allocUnsafe(Math.ceil(bytes * HEADROOM));
    return whole.subarray(0, bytes);
  };
}
