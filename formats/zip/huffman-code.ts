import { corrupt } from '../../lib/errors.js';

const LONGEST_CODE = 15;
/** Codes up to this long are found by one look-up. */
const QUICK_BITS = 9;

function reversed(code: number, length: number): number {
  let result = 0;
  for (let bit = 0; bit < length; bit++) result = (result << 1) | ((code >> bit) & 1);
  return result;
}

/** A canonical Huffman code, as deflate defines it by the length of each symbol's code. */
export class HuffmanCode {
  /** How many codes have each length. */
  private readonly counts = new Uint16Array(LONGEST_CODE + 1);
  /** In the order of their codes. */
  private readonly symbols: number[];
  private readonly quick = new Uint16Array(1 << QUICK_BITS);

  constructor(lengths: Uint8Array) {
    this.symbols = [...lengths.keys()].filter((symbol) => lengths[symbol] > 0);
    this.symbols.sort((a, b) => lengths[a] - lengths[b]);
    let code = 0;
    let previousLength = 0;
    for (const symbol of this.symbols) {
      const length = lengths[symbol];
      code <<= length - previousLength;
      previousLength = length;
      if (code >= 1 << length) throw corrupt('It cannot be inflated (too many codes of one length)');
      this.counts[length]++;
      for (
        let slot = reversed(code++, length);
        length <= QUICK_BITS && slot < this.quick.length;
        slot += 1 << length
      ) {
        this.quick[slot] = (symbol << 4) | length;
      }
    }
  }

  /** Takes the next 15 bits or more, first bit lowest. Returns the symbol times 16, plus the length of its code. */
  decode(bits: number): number {
    return this.quick[bits & (this.quick.length - 1)] || this.decodeLong(bits);
  }

  private decodeLong(bits: number): number {
    // `rank` is the code so far, less the first code of its length.
    for (let length = 1, rank = 0, passed = 0; length <= LONGEST_CODE; length++) {
      rank = (rank << 1) | ((bits >> (length - 1)) & 1);
      if (rank < this.counts[length]) return (this.symbols[passed + rank] << 4) | length;
      rank -= this.counts[length];
      passed += this.counts[length];
    }
    throw corrupt('It cannot be inflated (a code is not defined)');
  }
}
