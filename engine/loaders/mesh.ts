import type { Expression } from 'luaparse';
import type { Loader } from '../assets/loader.js';
import { readData } from './data-text.js';
import { LuaTable, numberOf } from './lua-table.js';

/** The triangles of a `.mesh.lua` file. */
export interface Mesh {
  /** x, y and z of each vertex. */
  vertices: Float32Array;
  /** Three for each triangle, counted from 0, in the file's order. 16 bits wide where that is enough. */
  indices: Uint16Array | Uint32Array;
  /** RGB or RGBA of each vertex. */
  colors?: Float32Array;
  /** u and v of each vertex. */
  uvs?: Float32Array;
  /** The way that a triangle's corners run when it is seen from the front. Default: `ccw`. */
  winding: 'ccw' | 'cw';
}

/** WebGL 2 takes the index 0xffff to mean "start a new strip". */
const MOST_VERTICES_IN_16_BITS = 0xffff;

function required(table: LuaTable, name: string): Expression {
  const node = table.get(name);
  if (!node) throw table.fault(table.node, `A mesh needs "${name} = { … }".`);
  return node;
}

function floatsOf(table: LuaTable, node: Expression, name: string): Float32Array {
  const items = table.list(node, name);
  const floats = Float32Array.from(items, (item) => numberOf(item)!);
  const tooLarge = floats.findIndex((float) => !Number.isFinite(float));
  if (tooLarge >= 0) throw table.fault(items[tooLarge], `A number in "${name}" does not fit in 32 bits.`);
  return floats;
}

function verticesOf(table: LuaTable): Float32Array {
  const node = required(table, 'vertices');
  const vertices = floatsOf(table, node, 'vertices');
  if (vertices.length % 3 === 0) return vertices;
  throw table.fault(node, `"vertices" has ${vertices.length} numbers, but each vertex takes 3: x, y and z.`);
}

function indicesOf(table: LuaTable, vertexCount: number): Mesh['indices'] {
  const node = required(table, 'indices');
  const items = table.list(node, 'indices');
  if (items.length % 3 !== 0) {
    throw table.fault(node, `"indices" has ${items.length} numbers, but each triangle takes 3.`);
  }
  const indices = items.map((item) => {
    const index = numberOf(item)!;
    if (!Number.isInteger(index)) throw table.fault(item, `The index ${index} is not a whole number.`);
    if (index >= 0 && index < vertexCount) return index;
    throw table.fault(
      item,
      `The index ${index} is out of range: there are ${vertexCount} vertices, counted from 0.`,
    );
  });
  return vertexCount <= MOST_VERTICES_IN_16_BITS ? Uint16Array.from(indices) : Uint32Array.from(indices);
}

/** An optional list that has one of `widths` numbers for each vertex. An empty one counts as absent. */
function attributeOf(
  table: LuaTable,
  name: string,
  vertexCount: number,
  widths: number[],
): Float32Array | undefined {
  const node = table.get(name);
  const floats = node && floatsOf(table, node, name);
  if (!floats?.length) return undefined;
  const lengths = widths.map((width) => width * vertexCount);
  if (lengths.includes(floats.length)) return floats;
  const needed = `${vertexCount} vertices need ${lengths.join(' or ')}`;
  throw table.fault(node, `"${name}" has ${floats.length} numbers, but ${needed}.`);
}

function windingOf(table: LuaTable): Mesh['winding'] {
  const node = table.get('winding');
  const word = node ? table.string(node, '"winding"') : 'ccw';
  if (/^(ccw|(counter|anti)[-_ ]?clockwise)$/i.test(word)) return 'ccw';
  if (/^(cw|clockwise)$/i.test(word)) return 'cw';
  throw table.fault(node, `"winding" cannot be "${word}". It is "ccw" or "cw".`);
}

/** Loads a `.mesh.lua` file, which is parsed and never run. */
export const meshLoader: Loader<Mesh> = {
  endings: ['.mesh.lua'],
  async load(file) {
    const { text, limits } = await readData(file);
    const table = await LuaTable.parse(file.path, text, limits);
    const vertices = verticesOf(table);
    const count = vertices.length / 3;
    const indices = indicesOf(table, count);
    const colors = attributeOf(table, 'colors', count, [3, 4]);
    const uvs = attributeOf(table, 'uvs', count, [2]);
    return { vertices, indices, ...(colors && { colors }), ...(uvs && { uvs }), winding: windingOf(table) };
  },
};
