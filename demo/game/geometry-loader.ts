import { type Loader, meshLoader } from 'jade-vfs/engine';
import { BufferAttribute, BufferGeometry } from 'three';

/** Loads a Lua mesh straight into three.js, which frees its buffers when the asset is disposed. */
export const geometryLoader: Loader<BufferGeometry> = {
  endings: meshLoader.endings,
  async load(file) {
    const { vertices, indices, colors, winding } = await meshLoader.load(file);
    const tints = colors ?? new Float32Array(vertices.length).fill(1);
    return new BufferGeometry()
      .setAttribute('position', new BufferAttribute(vertices, 3))
      .setAttribute('tint', new BufferAttribute(tints, tints.length > vertices.length ? 4 : 3))
      .setIndex(new BufferAttribute(winding === 'cw' ? indices.reverse() : indices, 1));
  },
  dispose: (geometry) => geometry.dispose(),
};
