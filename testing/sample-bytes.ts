import type { Bytes } from '../index.js';

/** Bytes that do not compress and do not repeat, the same for the same seed. */
export function noise(length: number, seed = 1): Bytes {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  return new Uint8Array(length).map(() => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 24;
  });
}

/** Bytes that compress to about half, and do not repeat. */
export function letters(length: number, seed = 1): Bytes {
  return noise(length, seed).map((byte) => 97 + (byte & 15));
}
