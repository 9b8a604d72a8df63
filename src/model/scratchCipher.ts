import { createCipheriv, generateKeySync } from 'node:crypto';

/** Encrypts the piece at a position in a file, and decrypts it again. Each position may be written only once. */
export type ScratchCipher = (piece: Buffer, position: number) => Buffer;

/** For a scratch file that may hold the real values of masked fields. Its key is only in memory. */
export function scratchCipher(): ScratchCipher {
  const key = generateKeySync('aes', { length: 256 });
  const counter = Buffer.alloc(16);
  return (piece, position) => {
    // The cipher counts in the other half.
    counter.writeBigUInt64BE(BigInt(position));
    const cipher = createCipheriv('aes-256-ctr', key, counter);
    const result = cipher.update(piece);
    // It has no more bytes to give, but frees its memory.
    cipher.final();
    return result;
  };
}
