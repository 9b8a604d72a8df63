import { createCipheriv, generateKeySync } from 'node:crypto';

/** Encrypts in place the piece at a position in a file, and decrypts it again. Each position may be written only once. */
export type ScratchCipher = (piece: Buffer, position: number) => void;

/** For a scratch file that may hold the real values of masked fields. Its key is only in memory. */
export function scratchCipher(): ScratchCipher {
  const key = generateKeySync('aes', { length: 256 });
  const counter = Buffer.alloc(16);
  return (piece, position) => {
    // The cipher counts in the other half.
    counter.writeBigUInt64BE(BigInt(position));
    const cipher = createCipheriv('aes-256-ctr', key, counter);
    const result = cipher.update(piece);
    result.copy(piece);
    // Both give their memory back at once, as pages can arrive faster than V8 collects.
    result.buffer.transfer(0);
    cipher.final();
  };
}
