import { type Loader, meshLoader, voxelLoader } from 'jade-vfs/engine';
import { BufferAttribute, BufferGeometry } from 'three';

/** Loads a Lua mesh or a grid of voxels straight into three.js, which frees its buffers when the asset is disposed. */
export const geometryLoader: Loader<BufferGeometry> = {
  endings: [...meshLoader.endings, ...voxelLoader.endings],
  async load(file) {
    const loader = /\.voxels$/i.test(file.path) ? voxelLoader : meshLoader;
    const { vertices, indices, colors, winding } = await loader.load(file);
    const tints = colors ?? new Float32Array(vertices.length).fill(1);
    return new BufferGeometry()
      .setAttribute('position', new BufferAttribute(vertices, 3))
      .setAttribute('tint', new BufferAttribute(tints, tints.length > vertices.length ? 4 : 3))
      .setIndex(new BufferAttribute(winding === 'cw' ? indices.reverse() : indices, 1));
  },
  dispose: (geometry) => geometry.dispose(),
};
