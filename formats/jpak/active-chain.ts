import { type EncodedBlob, encodeBlob, encodeBlobInPlace } from '../../filters/blob/blob-in-memory.js';
import { type BlobSettings, type BlobSink, createBlob } from '../../filters/blob/create-blob.js';
import type { BlobRecord } from '../../filters/blob/stored-blob.js';
import type { BlockFilter } from '../../filters/block/block-filter.js';
import { capabilitiesOf } from '../../filters/block/capabilities.js';
import { concat } from '../../lib/bytes/bytes.js';
import { fromHex } from '../../lib/bytes/hex.js';
import type { Filter } from '../../lib/plugins/filter.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { type ReadOptions, type VirtualStream, withOutput } from '../../lib/streams/virtual-stream.js';
import { BINDING_SIZE, type Chain, NO_BINDING, hashTableSize } from './layout.js';
import { type Repeating, secretBinding } from './repeating.js';
import { BlockHasher } from './signing/block-hasher.js';

/** A file as it is stored. `root` is the SHA-256 of its table of block hashes, if it has one. */
export interface EncodedFile extends EncodedBlob {
  root?: string | undefined;
}

/** A chain that files are being written with. `hash` is the SHA-256 of the file. */
export class ActiveChain {
  /** Equal for equal chains, in any archive. */
  readonly key: string;
  readonly #ignoresBinding: boolean;
  readonly #leavesInputAlone: boolean;

  constructor(
    readonly recorded: Chain,
    readonly instances: Filter[],
    private readonly hasSecret: boolean,
    readonly position: number,
    private readonly repeating?: Repeating,
  ) {
    this.key = JSON.stringify(recorded);
    this.#ignoresBinding = instances.every((filter) => capabilitiesOf(filter).ignoresBinding);
    this.#leavesInputAlone = instances.every((filter) => capabilitiesOf(filter).leavesInputAlone);
  }

  /**
   * Under a secret no other blob's tags may fit, and the binding may not tell what the file is. Otherwise it comes
   * from the content. Where every filter ignores it, zeros keep it out of the index.
   */
  async settingsFor(hash: string): Promise<BlobSettings> {
    const binding = this.hasSecret
      ? await secretBinding(this.repeating, hash + this.key)
      : this.#ignoresBinding
        ? NO_BINDING
        : fromHex(hash.slice(0, 2 * BINDING_SIZE));
    return { binding, checksummed: this.recorded.checksummed };
  }

  /** Leaves `plain` as it is, but the result may share its memory. */
  encode(plain: Uint8Array, hash: string): Promise<EncodedFile> {
    const hasTable = this.recorded.hashed && hashTableSize(plain.length) > 0;
    return hasTable ? this.#encodeWithTable(plain, hash) : this.encodeBare(plain, hash);
  }

  /** Puts exactly these bytes through the filters. No other bytes may come with the same `hash`. */
  async encodeBare(bytes: Uint8Array, hash: string): Promise<EncodedBlob> {
    const settings = await this.settingsFor(hash);
    return this.#leavesInputAlone
      ? encodeBlobInPlace(bytes, this.instances as BlockFilter[], settings)
      : encodeBlob(bytes, this.instances, settings);
  }

  /** `encode` in bounded memory. It closes the stream, and gives `undefined` if that turns out to have another hash. */
  async encodeStream(
    plain: VirtualStream,
    hash: string,
    sink: BlobSink,
    options: ReadOptions & { onChunk?: (chunk: Uint8Array) => void },
  ): Promise<{ record: BlobRecord; root: string | undefined } | undefined> {
    const { output, record } = createBlob(sink, this.instances, await this.settingsFor(hash));
    const blocks = this.recorded.hashed ? new BlockHasher() : undefined;
    return withOutput(output, async () => {
      const seen = await hashStream(plain, options, async (chunk) => {
        await blocks?.add(chunk);
        options.onChunk?.(chunk);
        await output.write(chunk);
      });
      const hashes = await blocks?.finish();
      if (hashes) await output.write(hashes.table);
      return seen === hash ? { record, root: hashes?.root } : undefined;
    });
  }

  async #encodeWithTable(plain: Uint8Array, hash: string): Promise<EncodedFile> {
    const blocks = new BlockHasher();
    await blocks.add(plain);
    const { table, root } = (await blocks.finish())!;
    return { ...(await this.encodeBare(concat([plain, table]), hash)), root };
  }
}
