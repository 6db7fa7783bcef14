import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt } from '../../lib/errors.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { PAUSE, type Steps, reading } from '../../lib/streams/steps.js';
import type { Decompressor, Decrypter } from './codecs.js';
import { CrcCheck } from './crc-check.js';
import type { ZipEntry } from './zip-entry.js';

/** How much is read, or decoded, in one step. */
const STEP = 2 ** 18;

/** The compressed bytes that have not been read yet. */
interface Input {
  offset: number;
  readonly end: number;
}

/** One pass over a compressed or encrypted entry, from its start, in bounded memory. */
export class Decoding {
  /** Where in the file the latest decoded block starts. */
  start = 0;
  private block: Uint8Array = new Uint8Array(0);
  private readonly buffer: Bytes;
  private readonly check: CrcCheck;
  private readonly decompressor: Decompressor;
  private isHungry = true;
  /** Whether the end has been reached and has passed its checks. */
  isComplete = false;
  private failure: unknown;

  private constructor(
    private readonly entry: ZipEntry,
    private readonly archive: VirtualStream,
    private readonly input: Input,
    private readonly cipher?: { decrypter: Decrypter; trailer: Bytes },
  ) {
    this.buffer = allocate(Math.min(STEP, entry.size));
    this.check = new CrcCheck(entry);
    this.decompressor = entry.zip.codecs.decompressorFor(entry, input.end - input.offset);
    if (input.offset === input.end) this.feed(new Uint8Array(0));
  }

  /** Checks the local header and the password. */
  static *begin(entry: ZipEntry, archive: VirtualStream): Steps<Decoding> {
    const encryption = entry.zip.codecs.encryptionOf(entry);
    const offset = entry.offset + entry.measureHeader(yield reading(archive, entry.offset, entry.headerSize));
    if (!encryption) return new Decoding(entry, archive, { offset, end: offset + entry.storedSize });

    const { headerSize, trailerSize } = encryption;
    const input = { offset: offset + headerSize, end: offset + entry.storedSize - trailerSize };
    if (input.offset > input.end) throw corrupt('It is too short to be encrypted');
    const decrypter = encryption.start(yield reading(archive, offset, headerSize));
    if (!decrypter) throw new VfsError('ERR_VFS_SECRET', 'The password is wrong.');
    const trailer = yield reading(archive, input.end, trailerSize);
    return new Decoding(entry, archive, input, { decrypter, trailer });
  }

  /** Where the latest decoded block ends. */
  get end(): number {
    return this.start + this.block.length;
  }

  /** What is at hand from `position` on, valid until the next `advance`. The last block waits for the checks. */
  bytesAt(position: number): Uint8Array | undefined {
    const isSound = !this.failure && (this.end < this.entry.size || this.isComplete);
    return isSound && position < this.end ? this.block.subarray(position - this.start) : undefined;
  }

  /** Takes one step towards the end. */
  *advance(): Steps<void> {
    if (this.failure) throw this.failure;
    const { offset, end } = this.input;
    if (this.isHungry && offset < end) {
      const bytes = yield reading(this.archive, offset, Math.min(STEP, end - offset));
      // A synchronous read may have come by meanwhile.
      if (this.input.offset === offset) this.feed(bytes);
      return;
    }
    try {
      this.decode();
    } catch (error) {
      throw (this.failure = this.cipher?.decrypter.blame(error as VfsError) ?? error);
    }
    if (this.end < this.entry.size) yield PAUSE;
  }

  private feed(bytes: Bytes): void {
    this.input.offset += bytes.length;
    this.cipher?.decrypter.decrypt(bytes);
    // Bytes after the end of the compressed data still count for the authentication.
    if (this.decompressor.hasEnded) return;
    this.decompressor.feed(bytes, this.input.offset === this.input.end);
    this.isHungry = false;
  }

  private decode(): void {
    const { decompressor, entry, input } = this;
    if (!decompressor.hasEnded) {
      const left = entry.size - this.end;
      const output = left > 0 ? this.buffer.subarray(0, left) : new Uint8Array(1);
      const filled = decompressor.decompress(output);
      if (filled > left) throw corrupt(`It holds more than the ${entry.size} bytes that it declares`);
      this.isHungry = filled < output.length || decompressor.hasEnded;
      if (left > 0) {
        this.start = this.end;
        this.block = output.subarray(0, filled);
      }
      this.check.add(output.subarray(0, filled));
    }
    if ((this.isHungry || decompressor.hasEnded) && input.offset === input.end) this.finish();
  }

  private finish(): void {
    const { entry, cipher } = this;
    cipher?.decrypter.finish(cipher.trailer);
    if (!this.decompressor.hasEnded || this.end < entry.size) throw corrupt('Its data ends too soon');
    if (cipher && entry.size > 0) entry.zip.codecs.password!.isProven = true;
    this.isComplete = true;
  }
}
