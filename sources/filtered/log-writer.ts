import { digest } from '#digest';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import type { FileSource } from '../../lib/file-source.js';
import { catchUpWith, withLock } from '../../lib/services/shared-files.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { type VirtualStream, chunksOf, withStream } from '../../lib/streams/virtual-stream.js';
import { versionOf } from '../../lib/version-of.js';
import { BINDING_SIZE, readEnvelope } from './envelope.js';
import type { FileCodec, LogPlace } from './file-codec.js';
import { LOG_HEAD, MOST_ENTRIES, entryHeader, isLog, readLog } from './filtered-log.js';

/** How many logs are remembered. Another is looked through before an append. */
const MOST_REMEMBERED = 64;

/** Ends the name of an append's lock. That is not the file's own, which the caller may be holding. */
export const APPENDING = '.appending';

/** Appends to filtered files, at a cost that does not grow with the file. Paths are the inner source's. */
export class LogWriter {
  /** Where the next entry goes, for as long as the file has that version. */
  readonly #ends = new Map<string, { version: string | number; next: LogPlace }>();

  constructor(
    private readonly inner: FileSource,
    private readonly codec: FileCodec,
  ) {}

  append(path: string, bytes: Bytes): Promise<void> {
    return withLock(this.inner, path + APPENDING, async () => {
      await catchUpWith(this.inner, path);
      const end = this.#ends.get(path);
      this.#ends.delete(path);
      const next = end && end.version === versionOf(this.inner, path) ? end.next : await this.#findEnd(path);
      const { binding, index } = await (next && next.index < MOST_ENTRIES
        ? this.#add(path, bytes, next)
        : this.#rewrite(path, bytes));
      const version = versionOf(this.inner, path);
      if (this.#ends.size === MOST_REMEMBERED) this.#ends.clear();
      if (version !== undefined) this.#ends.set(path, { version, next: { binding, index: index + 1 } });
    });
  }

  /** `undefined` unless the file is a log that ends properly. */
  async #findEnd(path: string): Promise<LogPlace | undefined> {
    if (!this.inner.exists(path)) return undefined;
    return withStream(await this.#open(path), async (stored) => {
      const log = isLog(stored) && readLog(stored);
      if (!log || log.isTorn) return undefined;
      // Under another secret, what is added would make a file that neither can read.
      await this.codec.decode(stored).read(Math.max(0, log.size - 1));
      return { binding: readEnvelope(log.entries[0].stored).record.binding, index: log.entries.length };
    });
  }

  async #add(path: string, bytes: Bytes, place: LogPlace): Promise<LogPlace> {
    const entry = await this.codec.encode((output) => output.write(bytes), place);
    await this.inner.appendFile(path, concat([entryHeader(entry.length, bytes.length), entry]));
    return place;
  }

  /** Makes a log of one entry, with what the file held and the new bytes. */
  async #rewrite(path: string, bytes: Bytes): Promise<LogPlace> {
    const place = { binding: digest.random(BINDING_SIZE), index: 0 };
    let size = bytes.length;
    const entry = await this.codec.encode(async (output) => {
      if (this.inner.exists(path)) {
        await withStream(await this.#open(path), async (stored) => {
          const earlier = this.codec.decode(stored);
          size += earlier.size;
          for await (const chunk of chunksOf(earlier)) await output.write(chunk);
        });
      }
      await output.write(bytes);
    }, place);
    await this.inner.writeFile(path, concat([LOG_HEAD, entryHeader(entry.length, size), entry]));
    return place;
  }

  async #open(path: string): Promise<VirtualStream> {
    return new BytesStream(await this.inner.readFile(path));
  }
}
