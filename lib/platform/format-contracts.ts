// What other programs' archive formats need from a platform, beyond contracts.ts.

/** `#legacy-crypto`: the primitives of WinZip AES, TOFUPAK and asar, all synchronous. Nothing of ours is protected by them. */
export interface LegacyCrypto {
  md5(bytes: Uint8Array): Uint8Array;
  /** In lower-case hexadecimal. */
  sha256(bytes: Uint8Array): string;
  pbkdf2Sha1(password: Uint8Array, salt: Uint8Array, rounds: number, length: number): Uint8Array;
  createHmacSha1(key: Uint8Array): { update(bytes: Uint8Array): void; finish(): Uint8Array };
  /** AES on whole 16-byte blocks, each on its own. The key has 16, 24 or 32 bytes. */
  createBlockEncrypter(key: Uint8Array): (blocks: Uint8Array) => Uint8Array;
}

/**
 * `#zip-writer`: deflates one piece of a file on its own, so that pieces can be worked on side by side. Each result
 * ends on a byte boundary, and together they are one raw deflate stream. Level 0 stores.
 */
export type DeflatePiece = (bytes: Uint8Array, level: number, isLast: boolean) => Promise<Uint8Array>;
