// The library takes a tar for whole if it is cut between two files, and stops at the first block of zeros. So the
// blocks are followed here from header to header, to see that the tar ends where its data does.
import { identify } from '../../formats/signatures.js';
import type { Library } from './library.js';
import { checkStream } from './zip-methods.js';

const BLOCK = 512;
const BLOCKS_A_STEP = 512;
/** Links, devices, folders and pipes have no data, whatever size they declare. */
const WITHOUT_DATA = /[1-6]/;

/** The tar header of a file `f` of `ENDLESS_SIZE` bytes, compressed. */
const ENDLESS_FILE = {
  xz: '/Td6WFoAAATm1rRGAgAhARAAAACocI6G4AH/ACxdADMAM1AYaImC7aeAafiFLWa+GfIKdChvBcsOrxAJFdBm2XcO5xGWp0qtrcEAAGoazzx8MQB9AAFIgAQAAAAZe9oescRn+wIAAAAABFla',
  bzip2:
    'QlpoMTFBWSZTWRLhcJwAAB5bgMiAQABVgAAA4QAeAAgAIABUUaMmEaPQSmSajJppod0MhavXBZ1DOk7vCCUBlg5zhTbmFG/tgBKF3JFOFCQEuFwnAA==',
};
const ENDLESS_SIZE = '77777777777';

const sizeField = (header: Uint8Array): string => String.fromCharCode(...header.subarray(124, 136));
const isEndlessFile = (block: Uint8Array): boolean =>
  block[0] === 0x66 && block[1] === 0 && sizeField(block).startsWith(ENDLESS_SIZE);

class TarWalk {
  /** It is `lost` at a header that it does not understand, and leaves the rest to the library. */
  #next: 'header' | 'sparse map' | 'zeros' | 'lost' = 'header';
  #dataBlocks = 0;

  take(block: Uint8Array): void {
    if (this.#next === 'lost') return;
    if (this.#next === 'sparse map') {
      if (!block[504]) this.#next = 'header';
    } else if (this.#dataBlocks > 0) {
      this.#dataBlocks--;
    } else if (block.every((byte) => byte === 0)) {
      this.#next = 'zeros';
    } else if (this.#next === 'zeros') {
      throw new Error('more follows its end mark');
    } else {
      const type = String.fromCharCode(block[156]);
      const size = WITHOUT_DATA.test(type) ? 0 : parseInt(sizeField(block), 8);
      this.#dataBlocks = Math.ceil(size / BLOCK);
      if (Number.isNaN(size) || identify(block, BLOCK)?.kind !== 'tar') this.#next = 'lost';
      else if (type === 'S' && block[482]) this.#next = 'sparse map';
    }
  }

  finish(): void {
    if (this.#next !== 'zeros' && this.#next !== 'lost') throw new Error('its end is missing');
  }
}

/** Throws unless a plain tar has an end mark, with nothing but zeros after it. */
export function assertTarEnds(bytes: Uint8Array): void {
  if (bytes.subarray(-BLOCK).some((byte) => byte !== 0)) throw new Error('its end is missing');
  const walk = new TarWalk();
  for (let at = 0; at < bytes.length; at += BLOCK) walk.take(bytes.subarray(at, at + BLOCK));
  walk.finish();
}

/**
 * The same for a compressed tar, and yields the size so far. The library joins compressed streams, so after the header
 * of an endless file it gives the tar as that file's data. The header is put after the tar too. If that is reached,
 * every checksum before it was right.
 */
export function* checkCompressedTar(
  library: Library,
  kind: 'xz' | 'bzip2',
  bytes: Uint8Array,
): Generator<number> {
  const header = Uint8Array.from(atob(ENDLESS_FILE[kind]), (letter) => letter.charCodeAt(0));
  const reader = library.open([header, bytes, header], { isCompressed: true });
  library.nextEntry(reader);
  const walk = new TarWalk();
  let isAtEnd = false;
  let count = 0;
  try {
    // The read that fails gives nothing, so each asks for one block.
    for (const block of library.pieces(reader, BLOCK)) {
      isAtEnd = isEndlessFile(block);
      if (!isAtEnd) walk.take(block);
      if (++count % BLOCKS_A_STEP === 0) yield count * BLOCK;
    }
  } catch (error) {
    if (!/truncated/i.test((error as Error).message)) throw error;
  }
  library.close(reader);
  // Padding after the stream hides the header just as damage does.
  if (!isAtEnd) yield* checkStream(library, kind, bytes);
  walk.finish();
}
