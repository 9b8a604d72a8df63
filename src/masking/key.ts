import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OWNER_ONLY } from '../store/database.js';
import type { StateFolder } from '../store/stateFolder.js';
import { messages } from './messages.js';

const VARIABLE = 'SF_BULKLOAD_MASK_KEY';
const LEAST_LENGTH = 16;
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** The secret that decides every stand-in. Without it, no guess at a real value can be checked. */
export class MaskKey {
  /** Tells one key from another, and nothing about either. */
  public readonly fingerprint: string;
  readonly #secret: string;

  /** `origin` names the variable or the file that holds it. */
  public constructor(
    text: string,
    public readonly origin: string,
  ) {
    if (text.length < LEAST_LENGTH) throw messages.createError('error.shortKey', [origin, LEAST_LENGTH], [], 2);
    this.#secret = hash('sha256', text, 'base64url');
    this.fingerprint = this.digest('fingerprint', '').slice(0, 16);
  }

  /** The team's key from the environment, or else this state folder's own, which is made on first use. */
  public static of(state: StateFolder): MaskKey {
    const shared = process.env[VARIABLE]?.trim();
    if (shared) return new MaskKey(shared, VARIABLE);
    const path = join(state.folder(), 'mask.key');
    if (!existsSync(path)) makeKeyFile(path);
    return new MaskKey(readFileSync(path, 'utf8').trim(), path);
  }

  /** 192 bits, in hex. It costs a third of an HMAC, and a hash that is cut short cannot be extended either. */
  public digest(purpose: string, text: string): string {
    return hash('sha256', `${this.#secret}${purpose}:${text}`).slice(0, 48);
  }

  public seal(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-192-gcm', this.sealingKey(), nonce);
    return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64url');
  }

  /** Throws unless this key has sealed it. */
  public unseal(sealed: string): string {
    const bytes = Buffer.from(sealed, 'base64url');
    const decipher = createDecipheriv('aes-192-gcm', this.sealingKey(), bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  }

  private sealingKey(): Buffer {
    return Buffer.from(this.digest('seal', ''), 'hex');
  }
}

/** The file appears whole, and of two commands that start at once both get the same key. */
function makeKeyFile(path: string): void {
  const draft = `${path}.${randomBytes(6).toString('hex')}`;
  writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: OWNER_ONLY.file, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}
