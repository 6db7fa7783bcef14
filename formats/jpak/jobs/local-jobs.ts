import { digest } from '#digest';
import type { Bytes } from '../../../lib/bytes/bytes.js';
import type { PackItem } from '../../../lib/plugins/archive-format.js';
import { type ReadOptions, closed, readSoon, withStream } from '../../../lib/streams/virtual-stream.js';
import { Gate } from '../../../lib/tasks/gate.js';
import type { ActiveChain } from '../active-chain.js';
import { Slabs } from '../slabs.js';
import type { FileJobs, HashedFile } from './file-jobs.js';

/** An open stream may hold a descriptor, of which a process may have as few as 1,024. Fewer would slow remote reads. */
const MOST_OPEN = 256;

async function hashed(plain: Bytes, chain: ActiveChain): Promise<HashedFile> {
  const hash = await digest.sha256(plain);
  return { hash, encode: () => chain.encode(plain, hash) };
}

/** Does jobs on the calling thread. It takes any source and any filter. */
export class LocalJobs implements FileJobs {
  readonly #slabs = new Slabs();
  readonly #streams = new Gate(MOST_OPEN);
  #isClosed = false;

  constructor(private readonly options: ReadOptions) {}

  async hash(item: PackItem, chain: ActiveChain): Promise<HashedFile> {
    const { plainFile } = item;
    if (!plainFile) return this.hashStreamed(item, chain);
    const borrowed = this.#slabs.take(item.size);
    const file = await (plainFile.readInto(borrowed)
      ? hashed(borrowed, chain)
      : this.hashStreamed(item, chain));
    return { ...file, release: () => this.#slabs.release(borrowed) };
  }

  /** The same through the item's stream, which says what is wrong with a file. It may be called out of turn. */
  hashStreamed(item: PackItem, chain: ActiveChain): Promise<HashedFile> {
    return this.#streams.run(async () => {
      if (this.#isClosed) throw closed('The pack');
      const plain = await withStream(item.open(), (stream) => readSoon(stream, 0, item.size, this.options));
      return hashed(plain, chain);
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
  }
}
