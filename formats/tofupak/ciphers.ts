import type { Bytes } from '../../lib/bytes/bytes.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { SteppedStream } from '../../lib/streams/stepped-stream.js';
import { PAUSE, type Steps, reading } from '../../lib/streams/steps.js';

/** A few milliseconds of work. */
const BYTES_PER_TURN = 2 ** 20;

/** A key stream that is combined with the data. */
interface KeyStream {
  /** Moves towards `offset` by at most `BYTES_PER_TURN`, and says whether it is there. */
  seek(offset: number): boolean;
  apply(bytes: Uint8Array): void;
}

class Xor implements KeyStream {
  private position = 0;

  constructor(private readonly key: Uint8Array) {}

  seek(offset: number): boolean {
    this.position = offset;
    return true;
  }

  apply(bytes: Uint8Array): void {
    const { key, position } = this;
    for (let at = 0; at < bytes.length; at++) bytes[at] ^= key[(position + at) & 15];
  }
}

class Rc4 implements KeyStream {
  private readonly state = new Uint8Array(256);
  private position = Infinity;
  private j = 0;

  constructor(private readonly key: Uint8Array) {}

  seek(offset: number): boolean {
    if (offset < this.position) this.rewind();
    this.apply(new Uint8Array(Math.min(BYTES_PER_TURN, offset - this.position)));
    return this.position === offset;
  }

  apply(bytes: Uint8Array): void {
    const { state, position } = this;
    let { j } = this;
    for (let at = 0; at < bytes.length; at++) {
      const i = (position + at + 1) & 255;
      const moved = state[i];
      j = (j + moved) & 255;
      state[i] = state[j];
      state[j] = moved;
      bytes[at] ^= state[(state[i] + moved) & 255];
    }
    this.j = j;
    this.position += bytes.length;
  }

  private rewind(): void {
    const { state, key } = this;
    state.forEach((_, index) => (state[index] = index));
    for (let i = 0, j = 0; i < state.length; i++) {
      j = (j + state[i] + key[i & 15]) & 255;
      [state[i], state[j]] = [state[j], state[i]];
    }
    this.position = this.j = 0;
  }
}

/** The ciphers that TOFUPAK has used. Their 16-byte keys follow from the archive itself. */
export type CipherName = 'rc4' | 'xor';

/** The payload of an encrypted entry. */
export class CipherStream extends SteppedStream {
  private readonly keyStream: KeyStream;

  constructor(
    private readonly archive: VirtualStream,
    private readonly payload: { offset: number; size: number },
    private readonly cipher: CipherName,
    key: Uint8Array,
  ) {
    super(payload.size);
    this.keyStream = cipher === 'rc4' ? new Rc4(key) : new Xor(key);
  }

  /** RC4 can only run forwards. */
  protected takesTurn(): boolean {
    return this.cipher === 'rc4';
  }

  protected *steps(offset: number, count: number): Steps<Bytes> {
    const bytes = yield reading(this.archive, this.payload.offset + offset, count);
    for (let at = 0; at < count; at += BYTES_PER_TURN) {
      if (at > 0) yield PAUSE;
      while (!this.keyStream.seek(offset + at)) yield PAUSE;
      this.keyStream.apply(bytes.subarray(at, at + BYTES_PER_TURN));
    }
    return bytes;
  }
}
