import type { FileSource } from '../../index.js';
import type { AssetGraph } from '../assets/asset-graph.js';

/** For a source that is connected to the Packager: the graphs of its `Assets`. Any other source has no entry. */
export const graphsOn = /* @__PURE__ */ new WeakMap<FileSource, Set<AssetGraph>>();
