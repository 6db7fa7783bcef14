// Whoever has a signing key can sign for the game, so a build that would publish one fails.
import { toHex } from '../../lib/bytes/bytes.js';
import { VfsError } from '../../lib/errors.js';
import {
  type ReadOptions,
  type VirtualStream,
  chunksOf,
  withStream,
} from '../../lib/streams/virtual-stream.js';
import { parseSigningKey } from '../../formats/jpak/signing/keys.js';
import { asciiOf } from './private-files.js';

const DIGITS = 64;
/** In bytes of UTF-16: what stands before a key's digits, and a whole key. */
const PREFIX_SIZE = 32;
const KEY_SIZE = PREFIX_SIZE + 2 * DIGITS;

/** By a byte's value: whether it can lie among a key's digits, in UTF-8 or UTF-16. */
const IS_IN_KEY = Uint8Array.from(
  { length: 256 },
  (_, byte) => +/[\da-f\0]/i.test(String.fromCharCode(byte)),
);

/** Looks for signing keys in the bytes of files. */
export class KeySearch {
  readonly #pattern: RegExp;

  /** `own` is found by its digits alone. With `orAny`, so is every other key that is written in full. */
  constructor(own: string | undefined, orAny: boolean) {
    const forms = [own && toHex(parseSigningKey(own)), orAny && `ed25519-secret:[\\da-f]{${DIGITS}}`];
    this.#pattern = new RegExp(forms.filter(Boolean).join('|') || '(?!)', 'i');
  }

  /** A key is a run of 64 digits, so one byte in 64 is looked at, and only such runs are decoded. */
  isIn(bytes: Uint8Array): boolean {
    for (let at = DIGITS - 1; at < bytes.length; at += DIGITS) {
      if (!IS_IN_KEY[bytes[at]]) continue;
      let start = at;
      while (start > 0 && IS_IN_KEY[bytes[start - 1]]) start--;
      while (at < bytes.length && IS_IN_KEY[bytes[at]]) at++;
      if (at - start < DIGITS) continue;
      if (this.#pattern.test(asciiOf(bytes.subarray(Math.max(0, start - PREFIX_SIZE), at)))) return true;
    }
    return false;
  }

  /** Closes the stream. */
  isInStream(stream: VirtualStream, options?: ReadOptions): Promise<boolean> {
    return withStream(stream, async () => {
      let tail: number[] = [];
      for await (const chunk of chunksOf(stream, options)) {
        const seam = Uint8Array.from([...tail, ...chunk.subarray(0, KEY_SIZE)]);
        if (this.isIn(seam) || this.isIn(chunk)) return true;
        tail = [...chunk.subarray(-KEY_SIZE)];
      }
      return false;
    });
  }
}

/** `where` begins a sentence. */
export function keyWouldShip(where: string, path?: string): VfsError {
  const advice = 'Take the key out of it, or exclude it. If it was ever published, make a new key.';
  const message = `${where} holds a signing key, which the build would publish. ${advice}`;
  return new VfsError('ERR_VFS_SECRET', message, { path });
}
