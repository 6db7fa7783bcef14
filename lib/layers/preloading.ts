import type { Found } from '../found.js';
import type { PreloadOptions, Progress } from '../streams/virtual-stream.js';
import { Request } from './request.js';
import { filesNamedBy } from './searching.js';
import type { SourceCore } from './source-core.js';

/** Hands each source its share of the files, and adds up their progress. */
export async function preloadPaths(
  core: SourceCore,
  paths: readonly string[],
  options: PreloadOptions,
): Promise<void> {
  options.signal?.throwIfAborted();
  const shares = new Map<SourceCore, Map<string, Found>>();
  for (const { layer, found } of paths.flatMap((path) => filesNamedBy(new Request(core, path)))) {
    if (!shares.has(layer.core)) shares.set(layer.core, new Map());
    shares.get(layer.core)!.set(found!.path, found!);
  }
  const latest = new Map<SourceCore, Progress>();
  const sum = (field: 'loaded' | 'total'): number =>
    [...latest.values()].reduce((all, one) => all + one[field], 0);
  await Promise.all(
    [...shares].map(([holder, files]) =>
      holder.driver.preloadFound?.([...files.values()], {
        signal: options.signal,
        onProgress(progress) {
          latest.set(holder, progress);
          options.onProgress?.({ loaded: sum('loaded'), total: sum('total') });
        },
      }),
    ),
  );
}
