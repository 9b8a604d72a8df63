import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';

export function digestOfFile(path: string): string {
  const [hash, piece, descriptor] = [createHash('sha256'), Buffer.allocUnsafe(1 << 16), openSync(path, 'r')];
  try {
    for (let length; (length = readSync(descriptor, piece)) > 0;) hash.update(piece.subarray(0, length));
  } finally {
    closeSync(descriptor);
  }
  return hash.digest('hex');
}
