// Draws a mesh without WebGL, so that a worker can make any number of thumbnails on any machine.
import type { Mesh } from '../../../engine/index.js';

/** In radians: around the upright axis, and then towards the viewer. */
export interface Angles {
  turn: number;
  tilt: number;
}

export const FIRST_ANGLES: Angles = { turn: -0.65, tilt: 0.5 };
const UNPAINTED = [0.45, 0.72, 0.62];
const LIGHT = [-0.35, -0.55, 0.76];

/** x and y of each vertex in pixels, and z towards the viewer. The mesh fits from every side. */
function project(vertices: Float32Array, { turn, tilt }: Angles, size: number): Float32Array {
  const [least, most] = [Infinity, -Infinity].map((bound) => [bound, bound, bound]);
  vertices.forEach((value, at) => {
    least[at % 3] = Math.min(least[at % 3], value);
    most[at % 3] = Math.max(most[at % 3], value);
  });
  const scale = size / (Math.hypot(...most.map((value, axis) => value - least[axis])) || 1);
  const centred = vertices.map((value, at) => (value - (least[at % 3] + most[at % 3]) / 2) * scale);
  for (let at = 0; at < centred.length; at += 3) {
    const [x, y, z] = centred.subarray(at, at + 3);
    const depth = z * Math.cos(turn) - x * Math.sin(turn);
    centred[at] = size / 2 + x * Math.cos(turn) + z * Math.sin(turn);
    centred[at + 1] = size / 2 - y * Math.cos(tilt) + depth * Math.sin(tilt);
    centred[at + 2] = y * Math.sin(tilt) + depth * Math.cos(tilt);
  }
  return centred;
}

function normalOf([a, b, c]: Float32Array[]): number[] {
  const cross = (one: number, other: number): number =>
    (b[one] - a[one]) * (c[other] - a[other]) - (b[other] - a[other]) * (c[one] - a[one]);
  return [cross(1, 2), cross(2, 0), cross(0, 1)];
}

/** Both sides of a triangle are drawn, each in the light that falls on it. */
export function drawMesh({ vertices, indices, colors }: Mesh, angles: Angles, size: number): ImageData {
  const image = new ImageData(size, size);
  const depths = new Float32Array(size * size).fill(-Infinity);
  const points = project(vertices, angles, size);
  const colourWidth = colors ? (3 * colors.length) / vertices.length : 0;
  for (let first = 0; first < indices.length; first += 3) {
    const corners = [indices[first], indices[first + 1], indices[first + 2]];
    const [a, b, c] = corners.map((corner) => points.subarray(3 * corner, 3 * corner + 3));
    const normal = normalOf([a, b, c]);
    const area = normal[2];
    if (area === 0) continue;
    const lit =
      (Math.sign(area) * normal.reduce((sum, value, axis) => sum + value * LIGHT[axis], 0)) /
      Math.hypot(...normal);
    const brightness = 255 * (0.55 + 0.5 * Math.max(0, lit));
    const paints = corners.map((corner) => colors?.subarray(colourWidth * corner) ?? UNPAINTED);
    const [left, top] = [0, 1].map((axis) => Math.max(0, Math.ceil(Math.min(a[axis], b[axis], c[axis]))));
    const [right, bottom] = [0, 1].map((axis) => Math.min(size - 1, Math.max(a[axis], b[axis], c[axis])));
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        // How much of each corner is in the pixel.
        const ofA = ((b[0] - x) * (c[1] - y) - (b[1] - y) * (c[0] - x)) / area;
        const ofB = ((c[0] - x) * (a[1] - y) - (c[1] - y) * (a[0] - x)) / area;
        const ofC = 1 - ofA - ofB;
        const [at, depth] = [y * size + x, ofA * a[2] + ofB * b[2] + ofC * c[2]];
        if (Math.min(ofA, ofB, ofC) < -1e-6 || depth <= depths[at]) continue;
        depths[at] = depth;
        for (let channel = 0; channel < 3; channel++)
          image.data[4 * at + channel] =
            brightness * (ofA * paints[0][channel] + ofB * paints[1][channel] + ofC * paints[2][channel]);
        image.data[4 * at + 3] = 255;
      }
    }
  }
  return image;
}
