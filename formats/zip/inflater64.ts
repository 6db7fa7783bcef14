import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import type { Decompressor } from './codecs.js';
import { HuffmanCode } from './huffman-code.js';

const WINDOW_MASK = 2 ** 16 - 1;
/** More than the longest block header. With this much at hand, no step has to stop halfway for input. */
const INPUT_MARGIN = 1024;
const END_OF_BLOCK = 256;
const LONG_LENGTH = 285;
const CODE_LENGTH_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

interface Codes {
  literals: HuffmanCode;
  distances: HuffmanCode;
}

let fixedCodes: Codes | undefined;

function createFixedCodes(): Codes {
  return {
    literals: new HuffmanCode(new Uint8Array(288).fill(8).fill(9, 144, 256).fill(7, 256, 280)),
    distances: new HuffmanCode(new Uint8Array(32).fill(5)),
  };
}

const invalid = (what: string): Error => corrupt(`It cannot be inflated (${what})`);

/**
 * Deflate64, which Windows Explorer uses for large files and zlib does not read. It is deflate with a 64 KiB window,
 * two more distance codes, and 16 extra bits on the last length code.
 */
export class Inflater64 implements Decompressor {
  hasEnded = false;
  private input: Uint8Array = new Uint8Array(0);
  private isLastInput = false;
  /** In bits, from the start of `input`. */
  private position = 0;
  private readonly window = new Uint8Array(WINDOW_MASK + 1);
  private total = 0;
  private isLastBlock = false;
  /** Set inside a compressed block. */
  private codes: Codes | undefined;
  private storedLeft = 0;
  private matchLeft = 0;
  private distance = 0;

  feed(input: Uint8Array, isLast: boolean): void {
    this.input = concat([this.input.subarray(this.position >> 3), input]);
    this.position &= 7;
    this.isLastInput = isLast;
  }

  decompress(output: Bytes): number {
    const { window } = this;
    const inputEnd = this.isLastInput ? Infinity : (this.input.length - INPUT_MARGIN) * 8;
    let filled = 0;
    while (filled < output.length && !this.hasEnded && this.position <= inputEnd) {
      const byte = this.nextByte();
      if (byte >= 0) output[filled++] = window[this.total++ & WINDOW_MASK] = byte;
    }
    return filled;
  }

  /** Takes one step, and returns the byte that it gives, or -1. */
  private nextByte(): number {
    if (this.matchLeft > 0) {
      this.matchLeft--;
      return this.window[(this.total - this.distance) & WINDOW_MASK];
    }
    if (this.storedLeft > 0) {
      this.storedLeft--;
      return this.bits(8);
    }
    if (this.codes) {
      const symbol = this.symbol(this.codes.literals);
      if (symbol < END_OF_BLOCK) return symbol;
      if (symbol === END_OF_BLOCK) this.codes = undefined;
      else this.startMatch(symbol, this.codes.distances);
    } else if (this.isLastBlock) this.hasEnded = true;
    else this.startBlock();
    return -1;
  }

  private startMatch(symbol: number, distances: HuffmanCode): void {
    if (symbol > LONG_LENGTH) throw invalid('a length is not defined');
    this.matchLeft = 3 + (symbol === LONG_LENGTH ? this.bits(16) : this.ranged(symbol - END_OF_BLOCK - 1, 2));
    this.distance = 1 + this.ranged(this.symbol(distances), 1);
    if (this.distance > this.total) throw invalid('a match lies before the start');
  }

  /** Lengths and distances are like floating-point numbers: a code gives the exponent and the `kept` leading bits. */
  private ranged(code: number, kept: number): number {
    const extra = (code >> kept) - 1;
    if (extra <= 0) return code;
    return (((1 << kept) | (code & ((1 << kept) - 1))) << extra) + this.bits(extra);
  }

  private startBlock(): void {
    this.isLastBlock = this.bits(1) === 1;
    const type = this.bits(2);
    if (type === 3) throw invalid('a block has no known type');
    if (type === 2) this.codes = this.readCodes();
    else if (type === 1) this.codes = fixedCodes ??= createFixedCodes();
    else {
      this.position = (this.position + 7) & ~7;
      this.storedLeft = this.bits(16);
      if ((this.storedLeft ^ this.bits(16)) !== 0xffff) throw invalid('a stored block has two lengths');
    }
  }

  private readCodes(): Codes {
    const literalCount = 257 + this.bits(5);
    const lengths = new Uint8Array(literalCount + 1 + this.bits(5));
    const codeLengths = new Uint8Array(CODE_LENGTH_ORDER.length);
    for (const symbol of CODE_LENGTH_ORDER.slice(0, 4 + this.bits(4))) codeLengths[symbol] = this.bits(3);
    const lengthCode = new HuffmanCode(codeLengths);

    for (let at = 0; at < lengths.length;) {
      const symbol = this.symbol(lengthCode);
      if (symbol < 16) {
        lengths[at++] = symbol;
        continue;
      }
      const run = symbol === 18 ? 11 + this.bits(7) : 3 + this.bits(symbol === 16 ? 2 : 3);
      if (at + run > lengths.length || (symbol === 16 && at === 0))
        throw invalid('a run of lengths does not fit');
      lengths.fill(symbol === 16 ? lengths[at - 1] : 0, at, (at += run));
    }
    return {
      literals: new HuffmanCode(lengths.subarray(0, literalCount)),
      distances: new HuffmanCode(lengths.subarray(literalCount)),
    };
  }

  private symbol(code: HuffmanCode): number {
    const found = code.decode(this.peek());
    this.skip(found & 15);
    return found >> 4;
  }

  private bits(count: number): number {
    const value = this.peek() & ((1 << count) - 1);
    this.skip(count);
    return value;
  }

  /** The next 17 bits or more. Those past the end of the input are zero. */
  private peek(): number {
    const { input } = this;
    const at = this.position >> 3;
    return (input[at] | (input[at + 1] << 8) | (input[at + 2] << 16)) >> (this.position & 7);
  }

  private skip(count: number): void {
    if ((this.position += count) > this.input.length * 8) throw invalid('it ends too soon');
  }
}
