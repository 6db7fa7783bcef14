import { type AssetFile, type Mesh, meshLoader, voxelLoader } from '../../../../engine/index.js';
import { MemorySource, normalizePath, toText } from '../../../../index.js';
import type { Read } from './decoder.js';

/** Loads a mesh as a game would, with as much of an `AssetFile` as the two loaders use. */
export async function loadMesh(path: string, read: Read): Promise<Mesh> {
  const file: Partial<AssetFile> = {
    path,
    source: new MemorySource(),
    bytes: (other = path) => read(other),
    text: async (other = path) => toText(await read(other)),
    resolve: (relative) => normalizePath(`/${path}/../${relative}`).replace(/^\//, ''),
  };
  return (/\.voxels$/i.test(path) ? voxelLoader : meshLoader).load(file as AssetFile);
}
