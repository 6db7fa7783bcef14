import {
  type Bytes,
  BytesStream,
  type FileData,
  type FileSource,
  type Filter,
  VfsError,
  type VirtualStream,
} from '../index.js';
import { resolveLimits } from '../lib/limits.js';
import { isFiltered } from '../sources/filtered/envelope.js';
import { FileCodec } from '../sources/filtered/file-codec.js';
import { type SlotFiles, areAtHand, checkFiles, checkSize, gather } from './slot-files.js';
import { decodeSlot, encodeSlot, readDirectory, readEntry } from './slot-zip.js';

/** A slot that has passed every check. */
export interface Contents {
  files: Record<string, Bytes>;
  savedAt: Date;
}

/** Turns a slot's files into its stored bytes, and back: a ZIP, and around that the filters. */
export class SlotCodec {
  readonly #filtered: FileCodec;

  constructor(
    filters: readonly Filter[],
    readonly maxBytes: number,
    source: FileSource,
    dir: string,
  ) {
    const expansion = Math.ceil(maxBytes / 2 ** 20) + 1;
    this.#filtered = new FileCodec(filters, resolveLimits({ expansion }), source, dir);
  }

  prepare(): Promise<void> {
    return this.#filtered.prepare();
  }

  /** The data is taken before it returns. */
  async encode(files: SlotFiles, savedAt = new Date()): Promise<Bytes> {
    const checked = checkFiles(files, this.maxBytes);
    const zip = this.#bounded(encodeSlot(areAtHand(checked) ? checked : await gather(checked), savedAt));
    return this.#hasFilters ? this.#bounded(await this.#filtered.encode((output) => output.write(zip))) : zip;
  }

  encodeAtOnce(files: SlotFiles<FileData>): Bytes {
    const checked = checkFiles(files, this.maxBytes);
    if (!areAtHand(checked))
      throw new VfsError('EINVAL', 'A Blob cannot be read without waiting. Give saveNow its bytes.');
    const zip = this.#bounded(encodeSlot(checked, new Date()));
    return this.#hasFilters ? this.#bounded(this.#filtered.encodeAtOnce(zip)) : zip;
  }

  async decode(bytes: Bytes): Promise<Contents> {
    const stored = new BytesStream(bytes);
    if (!isFiltered(stored)) return this.#fromPlain(decodeSlot(stored));
    return decodeSlot(new BytesStream(await this.#unfilter(stored).read()));
  }

  decodeAtOnce(bytes: Bytes): Contents {
    const stored = new BytesStream(bytes);
    return isFiltered(stored) ? decodeSlot(this.#unfilter(stored)) : this.#fromPlain(decodeSlot(stored));
  }

  /** Reads no other file's bytes. */
  decodeOne(stored: VirtualStream, name: string): Bytes | undefined {
    const zip = isFiltered(stored) ? this.#unfilter(stored) : stored;
    const { entries } = zip === stored ? this.#fromPlain(readDirectory(zip)) : readDirectory(zip);
    return entries.has(name) ? readEntry(zip, entries.get(name)!) : undefined;
  }

  get #hasFilters(): boolean {
    return this.#filtered.filters.length > 0;
  }

  /** What is saved must be small enough to be imported. */
  #bounded(bytes: Bytes): Bytes {
    checkSize(bytes.length, this.maxBytes);
    return bytes;
  }

  #unfilter(stored: VirtualStream): VirtualStream {
    const zip = this.#filtered.decode(stored);
    checkSize(zip.size, this.maxBytes);
    return zip;
  }

  /** It is asked only of a whole slot, since a damaged one may have lost the signs of its filters. */
  #fromPlain<T>(read: T): T {
    this.#filtered.assertProtected([]);
    return read;
  }
}
