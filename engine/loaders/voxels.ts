// A `.voxels` grid, as the Qubicle importer writes it. docs/importers.md has the layout.
import { VfsError } from '../../index.js';
import { type Limits, enforceLimit, resolveLimits } from '../../lib/limits.js';
import { quoted } from '../asset-error.js';
import type { Loader } from '../assets/loader.js';
import { jsonLoader } from './json.js';
import type { Mesh } from './mesh.js';

const HEADER_SIZE = 32;
/** A grid can name no more. */
const MOST_COLOURS = 0xffff;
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
    return colors
      .slice(0, MOST_COLOURS)
      .map((colour: string) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255));
  throw new VfsError('ERR_VFS_ASSET', `${quoted(path)} needs "colors": a list such as ["#ff8800"].`, {
    path,
  });
}

/** Visits each side of a voxel that no neighbour covers. `cell` is reused from call to call. */
function forEachFace(
  { size, voxels }: Grid,
  visit: (cell: number[], axis: number, isFar: boolean, colour: number) => void,
): void {
  const strides = [1, size[0], size[0] * size[1]];
  const cell = [0, 0, 0];
  for (let at = 0; at < voxels.length; at++) {
    if (voxels[at] === 0) continue;
    for (let axis = 0; axis < 3; axis++) cell[axis] = Math.floor(at / strides[axis]) % size[axis];
    for (let axis = 0; axis < 3; axis++) {
      if (cell[axis] === 0 || !voxels[at - strides[axis]]) visit(cell, axis, false, voxels[at]);
      if (cell[axis] === size[axis] - 1 || !voxels[at + strides[axis]]) visit(cell, axis, true, voxels[at]);
    }
  }
}

/** A square for each face. They are counted first, so that a model with too many takes no memory. */
function meshOf(grid: Grid, palette: number[][], limits: Limits): Mesh {
  let faces = 0;
  forEachFace(grid, () => faces++);
  enforceLimit(limits, 'dataObjects', faces);
  const [vertices, colors] = [new Float32Array(12 * faces), new Float32Array(12 * faces)];
  const indices = new (4 * faces <= MOST_VERTICES_IN_16_BITS ? Uint16Array : Uint32Array)(6 * faces);
  let [vertex, index] = [0, 0];
  forEachFace(grid, (cell, axis, isFar, number) => {
    const colour = palette[number - 1];
    if (!colour) throw new Error(`It uses colour ${number}, but its palette has only ${palette.length}.`);
    // The next two axes, in this order, run counter-clockwise around the first.
    const [across, up] = isFar ? [(axis + 1) % 3, (axis + 2) % 3] : [(axis + 2) % 3, (axis + 1) % 3];
    for (const corner of [0, 1, 2, 0, 2, 3]) indices[index++] = vertex + corner;
    for (let corner = 0; corner < 4; corner++, vertex++) {
      const point = cell.map((value, side) => value + grid.position[side]);
      point[axis] += Number(isFar);
      point[across] += Number(corner === 1 || corner === 2);
      point[up] += Number(corner >= 2);
      vertices.set(point, 3 * vertex);
      colors.set(colour, 3 * vertex);
    }
  });
  return { vertices, indices, colors, winding: 'ccw' };
}

/** Loads a `.voxels` grid and its palette as a mesh, one unit to a voxel. A change to either reloads it. */
export const voxelLoader: Loader<Mesh> = {
  endings: ['.voxels'],
  async load(file) {
    const grid = gridOf(await file.bytes());
    const path = file.resolve(grid.palettePath);
    // The game may have a loader of its own for JSON, so the palette is not loaded as an asset.
    const palette = await jsonLoader.load({ ...file, path, text: () => file.text(path) });
    return meshOf(grid, coloursOf(palette, path), resolveLimits(file.limits));
  },
};
