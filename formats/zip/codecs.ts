import { type Bytes, asBytes, encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt } from '../../lib/errors.js';
import type { Limits } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { ZipData, ZipMethod } from '../../lib/plugins/zip-method.js';
import { FLAG, METHOD } from './records.js';
import { zipCrypto } from './zip-crypto.js';
import type { ZipEntry } from './zip-entry.js';

/** Undoes a compression method, piece by piece. */
export interface Decompressor {
  readonly hasEnded: boolean;
  /** Called once `decompress` has run out of input. */
  feed(input: Uint8Array, isLast: boolean): void;
  /** Returns how much of `output` it filled. Less than all means that it has ended or needs input. */
  decompress(output: Bytes): number;
}

/** Undoes the encryption of one entry, from its start. */
export interface Decrypter {
  /** In place. Each piece but the last is a multiple of 16 bytes long. */
  decrypt(bytes: Bytes): void;
  /** Throws unless the data was authentic. */
  finish(trailer: Bytes): void;
  /** What to report for decrypted data that fails its checks. */
  blame(damage: VfsError): VfsError;
}

/** How an entry is encrypted. */
export interface Encryption {
  headerSize: number;
  trailerSize: number;
  /** `undefined` if the header shows that the password is wrong. */
  start(header: Bytes): Decrypter | undefined;
}

/** The password, and whether it has opened an entry whole. */
export interface Password {
  readonly bytes: Uint8Array;
  isProven: boolean;
}

/** An entry up to this size is read whole for any read, so that its CRC is checked. */
export const LARGEST_SMALL_ENTRY = 2 ** 20;

const METHOD_NAMES: Record<number, string> = {
  1: 'shrink',
  2: 'reduce',
  3: 'reduce',
  4: 'reduce',
  5: 'reduce',
  6: 'implode',
  8: 'deflate',
  9: 'deflate64',
  10: 'dcl-implode',
  12: 'bzip2',
  14: 'lzma',
  20: 'zstandard',
  93: 'zstandard',
  94: 'mp3',
  95: 'xz',
  96: 'jpeg',
  97: 'wavpack',
  98: 'ppmd',
  99: 'winzip-aes',
};

/** By method, the most bytes that one stored byte can stand for: the longest match in the fewest bits. */
const GREATEST_RATIOS: Record<number, number | undefined> = {
  [METHOD.stored]: 1,
  [METHOD.deflate]: 1032,
  [METHOD.deflate64]: 29_128,
};

/** The usual name of a compression method. */
export function methodName(method: number): string {
  return METHOD_NAMES[method] ?? `method-${method}`;
}

/** The methods that jade-vfs/libarchive adds. */
const WITH_LIBARCHIVE = ['bzip2', 'lzma', 'xz', 'ppmd'];

function unsupported(what: string, why = 'is not supported'): VfsError {
  return new VfsError('ERR_VFS_UNSUPPORTED', `It uses ${what}, which ${why}. Zip it again without that.`);
}

/** Throws unless the entry's method and encryption are known, and its data could hold as much as it declares. */
export function assertDecodable({ zip, method, flags, size, storedSize, isEncrypted }: ZipEntry): void {
  const ratio = GREATEST_RATIOS[method];
  if (ratio === undefined) {
    const name = methodName(method);
    const why = WITH_LIBARCHIVE.includes(name) ? 'needs the plugin jade-vfs/libarchive' : undefined;
    if (!zip.codecs.added.has(method)) throw unsupported(`ZIP compression method ${method} (${name})`, why);
    if (isEncrypted) throw unsupported(`a password together with ${name}`);
    return;
  }
  if (flags & FLAG.strongEncryption) throw unsupported("PKWARE's strong encryption");
  if (size > storedSize * ratio) throw corrupt(`Its ${storedSize} stored bytes cannot hold ${size} bytes`);
}

class Copier implements Decompressor {
  private input: Uint8Array = new Uint8Array(0);
  private isLast = false;

  get hasEnded(): boolean {
    return this.isLast && this.input.length === 0;
  }

  feed(input: Uint8Array, isLast: boolean): void {
    this.input = input;
    this.isLast = isLast;
  }

  decompress(output: Bytes): number {
    const part = this.input.subarray(0, output.length);
    output.set(part);
    this.input = this.input.subarray(part.length);
    return part.length;
  }
}

/** The decoders of one archive. A synchronous read cannot load code, so mounting loads all that its entries need. */
export class Codecs {
  private deflate: typeof import('./inflater.js') | undefined;
  private deflate64: typeof import('./inflater64.js') | undefined;
  private aes: typeof import('./winzip-aes.js') | undefined;
  private readonly offered: readonly ZipMethod[];
  /** By number, the methods of plugins that the entries use. */
  readonly added = new Map<number, (data: ZipData) => Uint8Array>();
  readonly password: Password | undefined;
  readonly limits: Limits;

  /** Any text is a ZIP password, and so are bytes: old tools encode passwords in the system's code page. */
  constructor({ secret, plugins, limits }: ArchiveContext) {
    this.offered = plugins.zipMethods;
    this.limits = limits;
    const bytes = typeof secret === 'string' ? encodeText(secret) : asBytes(secret)?.slice();
    this.password = bytes && { bytes, isProven: false };
  }

  async loadFor(entries: readonly ZipEntry[]): Promise<void> {
    const isStreamed = ({ method, size, storedSize, isEncrypted }: ZipEntry): boolean =>
      method === METHOD.deflate && (Math.max(size, storedSize) > LARGEST_SMALL_ENTRY || isEncrypted);
    if (entries.some(isStreamed)) this.deflate = await import('./inflater.js');
    if (entries.some(({ method }) => method === METHOD.deflate64))
      this.deflate64 = await import('./inflater64.js');
    if (entries.some(({ aes }) => aes)) this.aes = await import('./winzip-aes.js');
    for (const offer of this.offered) {
      const { method } = offer;
      const isLacking = !(method in GREATEST_RATIOS) && !this.added.has(method);
      if (isLacking && entries.some((entry) => entry.method === method))
        this.added.set(method, await offer.load());
    }
  }

  /** `dataSize` leaves out what encryption adds. An empty file may have no data at all, whatever its method. */
  decompressorFor({ method }: ZipEntry, dataSize: number): Decompressor {
    if (method === METHOD.stored || dataSize === 0) return new Copier();
    return method === METHOD.deflate ? new this.deflate!.Inflater() : new this.deflate64!.Inflater64();
  }

  encryptionOf(entry: ZipEntry): Encryption | undefined {
    const { password } = this;
    if (!entry.isEncrypted) return undefined;
    if (!password)
      throw new VfsError('ERR_VFS_SECRET', "It is encrypted. Give the ZIP's password as the secret.");
    return entry.aes ? this.aes!.winZipAes(entry.aes.bits, password) : zipCrypto(entry, password);
  }
}
