import type { Found } from '../found.js';
import { Glob } from '../paths/glob.js';
import type { PreloadOptions, Progress } from '../streams/virtual-stream.js';
import type { Place } from './layer.js';
import { Request } from './request.js';
import type { SourceCore } from './source-core.js';

/** A path names a file or all of a folder. If nothing has that path, it is taken as a glob. */
function filesFor(request: Request): Place[] {
  const { stack, path } = request;
  if (request.isRoot || stack.resolve(path)) return stack.filesAt(path);
  if (!/[*?[{]/.test(path)) throw request.missing('read');
  request.assertReachable('read');
  const glob = new Glob(path);
  return stack.filesAt('').filter((place) => glob.matches(place.path));
}

/** Hands each source its share of the files, and adds up their progress. */
export async function preloadPaths(
  core: SourceCore,
  paths: readonly string[],
  options: PreloadOptions,
): Promise<void> {
  options.signal?.throwIfAborted();
  const shares = new Map<SourceCore, Map<string, Found>>();
  for (const { layer, found } of paths.flatMap((path) => filesFor(new Request(core, path)))) {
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
