// Qubicle Binary. Integers are little-endian, and 32 bits wide unless said otherwise.
//
//   header  version, colour order (0 RGBA, 1 BGRA), handedness (0 left, 1 right), whether it is compressed,
//           whether alpha is a mask of the visible sides, number of matrices
//   matrix  u8 length of its name, the name, size x y z, signed position x y z, voxels
//   voxels  a colour for each, x running fastest and z slowest. Alpha 0 is empty. When compressed, each z slice ends
//           with 6, and 2 is followed by a count and the colour that is repeated
//
// Specified under "Qubicle Binary (QB)" at getqubicle.com/qubicle/documentation/docs/file/qb.
import { viewOf } from '../../lib/bytes/bytes.js';
import { toText } from '../../lib/bytes/text.js';
import { VfsError } from '../../lib/errors.js';

const RUN = 2;
const NEXT_SLICE = 6;
/** In one file: a cube of 400 a side. */
const MOST_VOXELS = 64_000_000;
const MOST_MATRICES = 10_000;

/** In right-handed coordinates. */
export interface Matrix {
  name: string;
  size: number[];
  position: number[];
  /** 0 for an empty voxel, and otherwise 0x1RRGGBB. x runs fastest, and z slowest. */
  colours: Uint32Array;
}

const damaged = (what: string): VfsError => new VfsError('ERR_VFS_CORRUPT', `${what}. Export it again.`);

class Reader {
  readonly #view: DataView;
  #at = 0;

  constructor(private readonly bytes: Uint8Array) {
    this.#view = viewOf(bytes);
  }

  number(): number {
    return this.#view.getUint32(this.#take(4), true);
  }

  name(): string {
    const length = this.bytes[this.#take(1)];
    return toText(this.bytes.subarray(this.#take(length), this.#at));
  }

  #take(length: number): number {
    if (this.#at + length > this.bytes.length) throw damaged('It is cut short');
    return (this.#at += length) - length;
  }
}

function readRuns(reader: Reader, slice: Uint32Array): void {
  for (let at = 0, word = reader.number(); word !== NEXT_SLICE; word = reader.number()) {
    const [count, colour] = word === RUN ? [reader.number(), reader.number()] : [1, word];
    if (at + count > slice.length) throw damaged('A run of voxels goes past the edge of its matrix');
    slice.fill(colour, at, (at += count));
  }
}

export function readQubicle(bytes: Uint8Array): Matrix[] {
  const reader = new Reader(bytes);
  const [version, isBgra, isRightHanded, isCompressed, isMasked, count] = Array.from({ length: 6 }, () =>
    reader.number(),
  );
  if ((version & 0xff) !== 1 || Math.max(isBgra, isRightHanded, isCompressed, isMasked) > 1)
    throw new VfsError('ERR_VFS_UNSUPPORTED', 'It is not a Qubicle Binary file of version 1.');
  if (count > MOST_MATRICES)
    throw new VfsError('ERR_VFS_LIMIT', `It has more than ${MOST_MATRICES} matrices. Split it.`);
  const colourOf = (word: number): number => {
    const [first, green, third] = [word & 0xff, (word >>> 8) & 0xff, (word >>> 16) & 0xff];
    return (
      word >>> 24 && 0x1000000 | ((isBgra ? third : first) << 16) | (green << 8) | (isBgra ? first : third)
    );
  };

  const matrices: Matrix[] = [];
  for (let voxels = 0; matrices.length < count;) {
    const name = reader.name();
    const size = [reader.number(), reader.number(), reader.number()];
    const position = [reader.number() | 0, reader.number() | 0, reader.number() | 0];
    const [area, depth] = [size[0] * size[1], size[2]];
    if ((voxels += Math.max(area * depth, ...size)) > MOST_VOXELS)
      throw new VfsError('ERR_VFS_LIMIT', `Its matrices have more than ${MOST_VOXELS} voxels. Split it.`);
    const colours = new Uint32Array(area * depth);
    for (let z = 0; z < depth; z++) {
      const start = area * (isRightHanded ? z : depth - 1 - z);
      const slice = colours.subarray(start, start + area);
      if (isCompressed) readRuns(reader, slice);
      for (let at = 0; at < area; at++) slice[at] = colourOf(isCompressed ? slice[at] : reader.number());
    }
    if (!isRightHanded) position[2] = 0 - position[2] - depth;
    matrices.push({ name, size, position, colours });
  }
  return matrices;
}
