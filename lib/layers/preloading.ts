import type { BatchOptions } from '../source-values.js';
import type { Progress } from '../streams/virtual-stream.js';
import { selectFilesBySource } from './file-selection.js';
import type { SourceCore } from './source-core.js';

/** Hands each source its share of the files, and adds up their progress. */
export async function preloadPaths(
  core: SourceCore,
  paths: readonly string[],
  options: BatchOptions,
): Promise<void> {
  const shares = selectFilesBySource(core, paths, options);
  const latest = new Map<SourceCore, Progress>();
  const sum = (field: 'loaded' | 'total'): number =>
    [...latest.values()].reduce((all, one) => all + one[field], 0);
  await Promise.all(
    [...shares].map(([holder, files]) =>
      holder.driver.preloadFound?.(files, {
        signal: options.signal,
        onProgress(progress) {
          latest.set(holder, progress);
          options.onProgress?.({ loaded: sum('loaded'), total: sum('total') });
        },
      }),
    ),
  );
}
