const u32 = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);

/** Runs of three or more become the code 2, a count and the colour. */
function compressed(slice) {
  const words = [];
  for (let at = 0, end = 0; at < slice.length; at = end) {
    while (slice[end] === slice[at]) end++;
    words.push(...(end - at > 2 ? [2, end - at, slice[at]] : slice.slice(at, end)));
  }
  return [...words, 6];
}

/** A .qb file. A matrix's `voxels` are 0xRRGGBB or null, with x running fastest and z slowest. */
export function qubicleOf(matrices, { bgra = false, rightHanded = true, runs = false } = {}) {
  const wordOf = (colour) =>
    colour === null ? 0 : 0xff000000 + (bgra ? colour : u32(colour).readUInt32BE() >>> 8);
  const parts = matrices.flatMap(({ name, size, position = [0, 0, 0], voxels }) => {
    const area = size[0] * size[1];
    const slices = Array.from({ length: size[2] }, (_, z) =>
      voxels.slice(z * area, (z + 1) * area).map(wordOf),
    );
    const words = (runs ? slices.map(compressed) : slices).flat();
    return [Buffer.from([Buffer.byteLength(name)]), Buffer.from(name), u32(...size, ...position, ...words)];
  });
  return Buffer.concat([u32(0x101, bgra, rightHanded, runs, 0, matrices.length), ...parts]);
}

/** Two matrices: a red bar with a blue end, and one green voxel. */
export const ROBOT = [
  {
    name: 'Body',
    size: [4, 1, 2],
    position: [-2, 0, 3],
    voxels: [...Array(4).fill(0xff0000), 0x0000ff, null, null, null],
  },
  { name: 'Head', size: [1, 1, 1], position: [0, 1, 3], voxels: [0x00ff00] },
];
