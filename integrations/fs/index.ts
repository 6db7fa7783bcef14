// The entry `jade-vfs/fs` on Node. web.ts is its twin for pages.
import type { FileSource } from '../../index.js';
import { type ImportOptions, importWith } from './modules/module-graph.js';
import { nodeHost } from './modules/node-host.js';

export type { ImportOptions };
export { type MaterializeOptions, materialize } from './materialize.js';
export { type SourceFs, createFs } from './node-fs/create-fs.js';

/**
 * Imports an ES module whose relative imports resolve in the source. It runs with the game's own rights. A module runs
 * once, until it or something that it imports has changed.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- As for `import()` of a computed name.
export function importModule<Module = any>(
  source: FileSource,
  path: string,
  options?: ImportOptions,
): Promise<Module> {
  return importWith(nodeHost, source, path, options) as Promise<Module>;
}
