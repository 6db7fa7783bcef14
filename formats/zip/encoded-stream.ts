import { zlib } from '#zlib';
import { type Bytes, allocate, copy, exact } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt, messageOf } from '../../lib/errors.js';
import { enforceExpansion } from '../../lib/limits.js';
import type { ZipData } from '../../lib/plugins/zip-method.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { SteppedStream } from '../../lib/streams/stepped-stream.js';
import { PAUSE, type Step, type Steps, reading } from '../../lib/streams/steps.js';
import { LARGEST_SMALL_ENTRY, assertDecodable } from './codecs.js';
import { CrcCheck } from './crc-check.js';
import { Decoding } from './decoding.js';
import { METHOD } from './records.js';
import type { ZipEntry } from './zip-entry.js';

/** The most that a stream keeps in memory, or has inflated in one call. */
const LARGEST_HELD = 2 ** 28;
const COPIED_PER_TURN = 2 ** 23;

function inflating(deflated: Uint8Array, size: number): Step {
  const fail = (error: unknown): never => {
    // In a browser these say that the inflater is not loaded, or could not be fetched.
    if (error instanceof VfsError || (error as Error).name === 'TypeError') throw error;
    throw corrupt(`It cannot be inflated (${messageOf(error)})`, error);
  };
  return {
    now() {
      try {
        return zlib.inflateSync(deflated, size) as Bytes;
      } catch (error) {
        return fail(error);
      }
    },
    later: () => zlib.inflate(deflated, size).catch(fail) as Promise<Bytes>,
  };
}

function* copying(bytes: Uint8Array): Steps<Bytes> {
  if (bytes.length <= COPIED_PER_TURN) return copy(bytes);
  const result = allocate(bytes.length);
  for (let at = 0; at < bytes.length; at += COPIED_PER_TURN) {
    result.set(bytes.subarray(at, at + COPIED_PER_TURN), at);
    yield PAUSE;
  }
  return result;
}

/** A compressed or encrypted entry. It can be decoded only from its start, so a backward seek starts over. */
export class EncodedStream extends SteppedStream {
  private decoding: Decoding | undefined;
  /** The whole file, once keeping it is cheaper than decoding it again. */
  private held: Uint8Array | undefined;
  /** Bytes that were decoded only to get past them. */
  private skipped = 0;
  /** For a plugin's method, which decodes only whole entries. */
  private readonly decodeWhole: ((data: ZipData) => Uint8Array) | undefined;

  constructor(
    private readonly entry: ZipEntry,
    private readonly archive: VirtualStream,
  ) {
    super(entry.size);
    assertDecodable(entry);
    this.decodeWhole = entry.zip.codecs.added.get(entry.method);
  }

  override close(): Promise<void> {
    this.held = this.decoding = undefined;
    return super.close();
  }

  protected takesTurn(): boolean {
    return true;
  }

  protected *steps(offset: number, count: number): Steps<Bytes> {
    const { size } = this;
    if (!this.held && count === size) {
      const bytes = yield* this.whole();
      return size === bytes.buffer.byteLength ? exact(bytes) : yield* copying(bytes);
    }
    // An archive inside this one is read in any order, which would take quadratic time.
    const seeksOften = this.skipped > size && size <= LARGEST_HELD;
    if (seeksOften || this.decodeWhole || size <= LARGEST_SMALL_ENTRY) this.held ??= yield* this.whole();
    return yield* this.held ? copying(this.held.subarray(offset, offset + count)) : this.range(offset, count);
  }

  private *whole(): Steps<Uint8Array> {
    const { entry, size, decodeWhole } = this;
    const isPlainDeflate = entry.method === METHOD.deflate && !entry.isEncrypted;
    if (decodeWhole) {
      const storedSize = Math.min(entry.storedSize, this.archive.nesting?.storedSize ?? Infinity);
      enforceExpansion(entry.zip.codecs.limits, size, storedSize);
    } else if (!isPlainDeflate || Math.max(size, entry.storedSize) > LARGEST_HELD) {
      return yield* this.range(0, size);
    }
    const record = yield reading(this.archive, entry.offset, entry.headerSize + entry.storedSize);
    const start = entry.measureHeader(record);
    let bytes: Uint8Array = record.subarray(start, start + entry.storedSize);
    // Some tools write no data at all for an empty file, whatever its method.
    if (bytes.length > 0) {
      const { flags, checksum = 0 } = entry;
      bytes = decodeWhole ? decodeWhole({ bytes, size, checksum, flags }) : yield inflating(bytes, size);
    }
    if (bytes.length !== size) throw corrupt(`It holds ${bytes.length} bytes, and declares ${size}`);
    yield* new CrcCheck(entry).follow(bytes, 0);
    return bytes;
  }

  private *range(offset: number, count: number): Steps<Bytes> {
    const result = allocate(count);
    let { decoding } = this;
    for (let done = 0; done < count || (count === 0 && !decoding?.isComplete);) {
      const position = offset + done;
      if (!decoding || decoding.start > position) {
        decoding = this.decoding = yield* Decoding.begin(this.entry, this.archive);
      }
      const bytes = decoding.bytesAt(position)?.subarray(0, count - done);
      if (bytes) {
        result.set(bytes, done);
        done += bytes.length;
      } else {
        const before = decoding.end;
        yield* decoding.advance();
        this.skipped += Math.max(0, Math.min(position, decoding.end) - before);
      }
    }
    return result;
  }
}
