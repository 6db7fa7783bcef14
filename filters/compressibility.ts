// Most of a game's bytes are images and sound that deflate cannot shrink. Finding that out by deflating them would be
// most of the cost of packing, so a sample decides first.

/** Below this, the test costs about as much as it can save. */
const SMALLEST_TESTED = 256;
const WINDOW = 128;
const MOST_WINDOWS = 32;
/** Every so many positions of the block go into the table of repeats. */
const STRIDE = 16;
const TABLE_BITS = 13;

const counts = new Uint32Array(256);
const positions = new Int32Array(1 << TABLE_BITS);

const wordAt = (block: Uint8Array, at: number): number =>
  block[at] | (block[at + 1] << 8) | (block[at + 2] << 16) | (block[at + 3] << 24);
const slotOf = (word: number): number => Math.imul(word, 0x9e3779b1) >>> (32 - TABLE_BITS);

/**
 * False if deflate is very unlikely to save a tenth: the byte values are spread evenly, and few runs of four bytes
 * occur twice. It looks at evenly spaced windows, and gives the same answer on every platform.
 */
export function mayShrink(block: Uint8Array): boolean {
  const { length } = block;
  if (length < SMALLEST_TESTED) return true;
  const windows = Math.min(MOST_WINDOWS, Math.max(2, length >> 9));
  const step = Math.floor((length - 3 - WINDOW) / (windows - 1));

  counts.fill(0);
  positions.fill(0);
  for (let at = length - 4; at >= 0; at -= STRIDE) positions[slotOf(wordAt(block, at))] = at;
  let repeats = 0;
  // Pairs of sampled bytes that are equal. In noise, one pair in 256 is.
  let equalPairs = 0;
  for (let window = 0; window < windows; window++) {
    for (let at = window * step, end = at + WINDOW; at < end; at++) {
      const word = wordAt(block, at);
      const other = positions[slotOf(word)];
      if (other !== at && wordAt(block, other) === word) repeats++;
      equalPairs += counts[word & 255]++;
    }
  }
  const sampled = windows * WINDOW;
  const unevenness = (256 * equalPairs) / ((sampled * (sampled - 1)) / 2);
  return unevenness > 1.6 || repeats * STRIDE > sampled * 0.05;
}
