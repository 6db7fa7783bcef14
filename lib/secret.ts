import { digest } from '#digest';
import { type Bytes, asBytes, concat, copy, encodeText, toHex } from './bytes/bytes.js';
import { fromHex } from './bytes/hex.js';
import { VfsError } from './errors.js';

/** A password, or a key: 32 bytes, or `hex:` and 64 digits. A key opens at once; a password is stretched first. */
export type Secret = string | Uint8Array;

/** A secret, checked. */
export interface ParsedSecret {
  kind: 'key' | 'password';
  bytes: Bytes;
}

/** Rounds of PBKDF2-SHA-256 for new archives. Each archive records its own count. */
export const PASSWORD_ROUNDS = 600_000;

/**
 * How the keys of loose filtered files are derived, unless a file records a salt for its password. Saves depend on these values: they can never change.
 */
export const LOOSE_FILES = { salt: encodeText('jade-vfs filtered file'), rounds: 600_000 };

/** Messages never repeat the secret. */
export function parseSecret(secret: Secret): ParsedSecret {
  if (typeof secret !== 'string') {
    const bytes = asBytes(secret);
    if (bytes?.length === 32) return { kind: 'key', bytes: copy(bytes) };
    throw new VfsError('ERR_VFS_SECRET', 'A secret must be a password, or a key of exactly 32 bytes.');
  }
  if (secret === '') throw new VfsError('ERR_VFS_SECRET', 'The secret is empty. Give a password or a key.');
  // The same password reaches a program composed from one keyboard and decomposed from another.
  if (!/^hex:/i.test(secret)) return { kind: 'password', bytes: encodeText(secret.normalize('NFC')) };
  const digits = secret.slice(4).trim();
  if (/^[0-9a-f]{64}$/i.test(digits)) return { kind: 'key', bytes: fromHex(digits) };
  throw new VfsError(
    'ERR_VFS_SECRET',
    'A key must be "hex:" and 64 hexadecimal digits. `jade-vfs keygen` makes one.',
  );
}

/** A new random key, in the `hex:` form. */
export function generateKey(): string {
  return `hex:${toHex(digest.random(32))}`;
}

/** The message whose HMAC under the master key is the key for `purpose`. */
export function keyMessage(salt: Uint8Array, purpose: string): Bytes {
  return concat([salt, encodeText(purpose)]);
}

/** The purpose under which a filter gets its key. */
export function filterPurpose(id: string): string {
  return `filter:${id}`;
}

/** Gives each purpose a key of its own, so that a weak plugin cannot give away the key that AES uses. */
export class Keys {
  #master: Promise<Bytes> | undefined;

  constructor(
    private readonly secret: ParsedSecret,
    private readonly stretching: { salt: Uint8Array; rounds: number },
  ) {}

  /** A password is stretched on the first call only. */
  async derive(purpose: string): Promise<Bytes> {
    const { kind, bytes } = this.secret;
    const { salt, rounds } = this.stretching;
    this.#master ??= kind === 'key' ? Promise.resolve(bytes) : digest.pbkdf2(bytes, copy(salt), rounds);
    return digest.hmac(await this.#master, keyMessage(salt, purpose));
  }

  deriveForFilter(id: string): Promise<Bytes> {
    return this.derive(filterPurpose(id));
  }
}
