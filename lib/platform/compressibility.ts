// Most of a game's bytes are images and sound that deflate cannot shrink. Finding that out by deflating them would be
// most of the cost of packing, so a sample decides first.
import { viewOf } from '../bytes/bytes.js';

const WINDOW = 64;
const MOST_WINDOWS = 64;
const TABLE_BITS = 12;
/** A repeat that still holds this many bytes on counts as a long one. */
const LONG_REPEAT = 12;
/** Well below the tenth that deflate must save, since the estimate is rough. */
const LEAST_PROMISE = 0.065;

/** Bytes that a block's table of codes takes back. It decides for tiny images, whose headers look orderly. */
const FIXED_COST = 40;

const counts = new Uint16Array(256);
const positions = new Uint16Array(1 << TABLE_BITS);

const slotOf = (word: number): number => Math.imul(word, 0x9e3779b1) >>> (32 - TABLE_BITS);

/** 4096 × log2 of each count, as integers, so that every runtime sums them alike. */
let logarithms: Int32Array | undefined;

/** The share that coding the sampled bytes by their frequency would save. */
function savingByFrequency(sampled: number): number {
  logarithms ??= Int32Array.from({ length: WINDOW * MOST_WINDOWS + 1 }, (_, count) =>
    Math.round(4096 * Math.log2(count || 1)),
  );
  let bits = 0;
  let values = 0;
  for (let byte = 0; byte < 256; byte++) {
    const count = counts[byte];
    bits += count * (logarithms[sampled] - logarithms[count]);
    if (count > 0) values++;
  }
  // A small sample looks more orderly than what it is drawn from. The second term is Miller's correction for that.
  return 1 - (bits / 4096 + (values - 1) / (2 * Math.LN2)) / sampled / 8;
}

/**
 * False if deflate is very unlikely to save a tenth of a block of up to 64 KiB. In evenly spaced windows it counts
 * the byte values, and the runs of four bytes that also stand at one of every `stride` positions of the block.
 */
export function mayShrink(block: Uint8Array): boolean {
  const { length } = block;
  if (length < 2 * WINDOW) return true;
  const view = viewOf(block);
  const end = length - 4 - LONG_REPEAT;
  const windows = Math.min(MOST_WINDOWS, Math.max(Math.min(8, end >> 6), end >> 8));
  const stride = length > 16384 ? 32 : length > 4096 ? 16 : 8;

  counts.fill(0);
  positions.fill(0);
  for (let at = end; at >= 0; at -= stride) positions[slotOf(view.getInt32(at, true))] = at;
  let repeats = 0;
  for (let window = 0; window < windows; window++) {
    const start = Math.floor(((window + 0.5) * end) / windows - WINDOW / 2);
    for (let at = start; at < start + WINDOW; at++) {
      const word = view.getInt32(at, true);
      const other = positions[slotOf(word)];
      counts[word & 255]++;
      if (other === at || view.getInt32(other, true) !== word) continue;
      repeats +=
        view.getInt32(other + LONG_REPEAT, true) === view.getInt32(at + LONG_REPEAT, true) ? 0.6 : 0.08;
    }
  }
  const sampled = windows * WINDOW;
  return savingByFrequency(sampled) + (repeats * stride) / sampled - FIXED_COST / length > LEAST_PROMISE;
}
