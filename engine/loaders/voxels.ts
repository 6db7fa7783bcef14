// A `.voxels` grid, as the Qubicle importer writes it. docs/importers.md has the layout.
import { VfsError } from '../../index.js';
import { quoted } from '../asset-error.js';
import type { Loader } from '../assets/loader.js';
import { jsonLoader } from './json.js';
import type { Mesh } from './mesh.js';

const HEADER_SIZE = 32;
const MOST_VERTICES_IN_16_BITS = 0xffff;

interface Grid {
  size: number[];
  position: number[];
  /** 0 is empty, and 1 the palette's first colour. */
  voxels: Uint16Array;
  palettePath: string;
}

function gridOf(bytes: Uint8Array<ArrayBuffer>): Grid {
  const text = (from: number, to?: number): string => new TextDecoder().decode(bytes.subarray(from, to));
  if (bytes.length < HEADER_SIZE || text(0, 4) !== 'JVOX') throw new Error('It is not a grid of voxels.');
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const version = view.getUint16(4, true);
  if (version !== 1) throw new Error(`It has version ${version}. Update jade-vfs to load it.`);
  const size = [8, 12, 16].map((at) => view.getUint32(at, true));
  const position = [20, 24, 28].map((at) => view.getInt32(at, true));
  const end = HEADER_SIZE + 2 * size[0] * size[1] * size[2];
  if (end + view.getUint16(6, true) !== bytes.length) throw new Error('It is not as long as its size says.');
  return {
    size,
    position,
    voxels: new Uint16Array(bytes.slice(HEADER_SIZE, end).buffer),
    palettePath: text(end),
  };
}

function coloursOf(palette: unknown, path: string): number[][] {
  const { colors } = (palette ?? {}) as { colors?: unknown };
  if (Array.isArray(colors) && colors.every((colour) => /^#[\da-f]{6}$/i.test(colour)))
    return colors.map((colour: string) =>
      [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255),
    );
  throw new VfsError('ERR_VFS_ASSET', `${quoted(path)} needs "colors": a list such as ["#ff8800"].`, {
    path,
  });
}

/** A square for each side of a voxel that no neighbour covers. */
function meshOf({ size, position, voxels }: Grid, palette: number[][]): Mesh {
  const strides = [1, size[0], size[0] * size[1]];
  const [vertices, colors, indices]: number[][] = [[], [], []];
  const addFace = (cell: number[], axis: number, isFar: boolean, colour: number[]): void => {
    // The next two axes, in this order, run counter-clockwise around the first.
    const [across, up] = isFar ? [(axis + 1) % 3, (axis + 2) % 3] : [(axis + 2) % 3, (axis + 1) % 3];
    indices.push(...[0, 1, 2, 0, 2, 3].map((corner) => vertices.length / 3 + corner));
    for (let corner = 0; corner < 4; corner++) {
      const point = cell.map((value, index) => value + position[index]);
      point[axis] += Number(isFar);
      point[across] += Number(corner === 1 || corner === 2);
      point[up] += Number(corner >= 2);
      vertices.push(...point);
      colors.push(...colour);
    }
  };
  voxels.forEach((number, at) => {
    if (number === 0) return;
    const colour = palette[number - 1];
    if (!colour) throw new Error(`It uses colour ${number}, but its palette has only ${palette.length}.`);
    const cell = strides.map((stride, axis) => Math.floor(at / stride) % size[axis]);
    strides.forEach((stride, axis) => {
      if (cell[axis] === 0 || !voxels[at - stride]) addFace(cell, axis, false, colour);
      if (cell[axis] === size[axis] - 1 || !voxels[at + stride]) addFace(cell, axis, true, colour);
    });
  });
  const Indices = vertices.length / 3 <= MOST_VERTICES_IN_16_BITS ? Uint16Array : Uint32Array;
  return {
    vertices: new Float32Array(vertices),
    indices: new Indices(indices),
    colors: new Float32Array(colors),
    winding: 'ccw',
  };
}

/** Loads a `.voxels` grid and its palette as a mesh, one unit to a voxel. A change to either reloads it. */
export const voxelLoader: Loader<Mesh> = {
  endings: ['.voxels'],
  async load(file) {
    const grid = gridOf(await file.bytes());
    const path = file.resolve(grid.palettePath);
    // The game may have a loader of its own for JSON, so the palette is not loaded as an asset.
    const palette = await jsonLoader.load({ ...file, path, text: () => file.text(path) });
    return meshOf(grid, coloursOf(palette, path));
  },
};
