// What the library needs from a platform. `#name` imports node/name.ts or web/name.ts, and both keep to these types.
import type { Bytes } from '../bytes/bytes.js';

/** `#runtime`: the small things that every bundle needs. */
export interface Runtime {
  readonly platform: 'node' | 'web';
  /** Memory that may hold anything. */
  allocate(length: number): Bytes;
  /** The CRC-32 of ZIP and PNG, continued from `previous`. */
  crc32(bytes: Uint8Array, previous?: number): number;
  /** Resolves after the event loop has had a turn. */
  nextTurn(): Promise<void>;
  /** Text in one of Node's own encodings, such as `base64`, or `undefined` for any other. */
  decodeAsNode(bytes: Uint8Array, encoding: string): string | undefined;
  environmentVariable(name: string): string | undefined;
  /** Where this system keeps a user's application data, if it has such a folder. */
  userDataFolder(): string | undefined;
}

/** `#zlib`: raw deflate. Inflating throws unless the data ends properly within `size` bytes of output. */
export interface Zlib {
  /** Present where `inflateSync` must be loaded first. Until then that throws `ERR_VFS_NOT_SYNC`. */
  prepareSync?(): Promise<void>;
  /** `output` is `size` bytes of memory that the result may be put in. */
  inflateSync(bytes: Uint8Array, size: number, output?: Uint8Array): Uint8Array;
  inflate(bytes: Uint8Array, size: number, output?: Uint8Array): Promise<Uint8Array>;
  /** Present where the next two must be loaded first, which `deflate` does too. Until then they throw `ERR_VFS_NOT_SYNC`. */
  prepareToDeflate?(): Promise<void>;
  /** False if deflate is very unlikely to save a tenth of a block of up to 64 KiB. */
  mayShrink(block: Uint8Array): boolean;
  deflateSync(bytes: Uint8Array, level: number): Uint8Array;
  deflate(bytes: Uint8Array, level: number): Promise<Uint8Array>;
}

/** A hash that is fed in pieces. */
export interface Hasher {
  update(bytes: Uint8Array): void;
  /** In lower-case hexadecimal. */
  finish(): string;
}

/** `#digest`: SHA-256 and what is built on it. Keys are 32 bytes. */
export interface Digest {
  random(length: number): Bytes;
  /** In lower-case hexadecimal. */
  sha256(bytes: Bytes): Promise<string>;
  createSha256(): Promise<Hasher>;
  /** Gives a synchronous form of `sha256`. */
  loadSha256Sync(): Promise<(bytes: Uint8Array) => string>;
  hmac(key: Bytes, message: Bytes): Promise<Bytes>;
  pbkdf2(password: Bytes, salt: Bytes, rounds: number): Promise<Bytes>;
}

/** `#ed25519`: signatures. A seed and a public key are 32 bytes, and a signature is 64. */
export interface Ed25519 {
  publicKeyOf(seed: Uint8Array): Uint8Array;
  sign(message: Uint8Array, seed: Uint8Array): Uint8Array;
  verify(message: Uint8Array, signature: Uint8Array, publicKey: Uint8Array): boolean;
}

/** AES-256-GCM under one key. A sealed message is the 12-byte nonce, the ciphertext and a 16-byte tag. */
export interface Cipher {
  sealSync(plain: Uint8Array, associated: Bytes, nonce: Bytes): Uint8Array;
  seal(plain: Uint8Array, associated: Bytes, nonce: Bytes): Promise<Uint8Array>;
  /** `undefined` if the tag does not match. `sealed` is at least 28 bytes long. */
  openSync(sealed: Uint8Array, associated: Bytes): Uint8Array | undefined;
  open(sealed: Uint8Array, associated: Bytes): Promise<Uint8Array | undefined>;
}

/** `#aes`: the cipher, and the synchronous key derivation that a synchronous first read needs. */
export interface Aes {
  createCipher(key: Bytes): Cipher;
  hmacSync(key: Bytes, message: Bytes): Bytes;
  pbkdf2Sync(password: Bytes, salt: Bytes, rounds: number): Bytes;
}

/** `#disk`: Node's own modules. Every member throws `ERR_VFS_UNSUPPORTED` on the web. */
export interface Disk {
  readonly fs: typeof import('node:fs');
  readonly path: typeof import('node:path');
  readonly isWindows: boolean;
  pathOfUrl(url: string | URL): string;
  /** Names the machine or container within which a process id means one process. */
  processSpace(): string;
}
