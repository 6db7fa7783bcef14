import type { AssetGraph } from './asset-graph.js';
import type { Load } from './load.js';

/** A watcher of one path. One load can hand it to another, so that a change which is not yet told is not lost. */
export class PathWatch {
  private readonly loads = new Set<Load>();
  private readonly stop: () => void;

  constructor(graph: AssetGraph, path: string) {
    const onChange = (): void => this.loads.forEach((load) => graph.noticeChange(load, path));
    this.stop = graph.hotReload ? graph.source.watch(path, onChange, { onError: graph.onError }) : () => {};
  }

  add(load: Load): this {
    this.loads.add(load);
    return this;
  }

  delete(load: Load): void {
    this.loads.delete(load);
    if (this.loads.size === 0) this.stop();
  }
}
