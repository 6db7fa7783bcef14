// The calls that get remote files ready, or let go of them. Each source is handed its share of the files.
import type { Found } from '../found.js';
import { loadReadingCode } from '../services/reading-code.js';
import type { BatchOptions } from '../source-values.js';
import type { Progress } from '../streams/virtual-stream.js';
import { selectFilesBySource } from './file-selection.js';
import { coreOf } from './core-of.js';
import type { SourceCore } from './source-core.js';

type Paths = string | readonly string[];

/** The files by source, with those that they are made from. */
export function sharesOf(core: SourceCore, paths: Paths, options: BatchOptions): [SourceCore, Found[]][] {
  const shares = selectFilesBySource(core, paths, options);
  const addBaseOf = (holder: SourceCore, file: Found): void => {
    const origin = holder.driver.madeFrom?.(file);
    const base = origin && coreOf(origin.source).stack.resolve(origin.path);
    if (!base) return;
    const lower = base.layer.core;
    if (!shares.get(lower)?.push(base.found!)) shares.set(lower, [base.found!]);
    addBaseOf(lower, base.found!);
  };
  for (const [holder, files] of [...shares].map(([one, own]) => [one, [...own]] as const))
    for (const file of holder.driver.madeFrom ? files : []) addBaseOf(holder, file);
  return [...shares];
}

/** `preload` or `prefetch`, with the progress of all sources added up. */
export async function fetchPaths(
  core: SourceCore,
  hook: 'preloadFound' | 'prefetchFound',
  paths: Paths,
  options: BatchOptions,
): Promise<void> {
  const { signal, onWarning = ({ message }) => console.warn(message) } = options;
  const held = core.supervisor?.hold([paths].flat().slice(0, 3).join(', '), signal);
  if (held) await held;
  // What is fetched now is meant to be read without a network.
  const code = loadReadingCode();
  const latest = new Map<SourceCore, Progress>();
  const sum = (field: 'loaded' | 'total'): number =>
    [...latest.values()].reduce((all, one) => all + one[field], 0);
  await Promise.all(
    sharesOf(core, paths, options).map(([holder, files]) =>
      holder.driver[hook]?.(files, {
        signal,
        onWarning,
        onProgress(progress) {
          latest.set(holder, progress);
          options.onProgress?.({ loaded: sum('loaded'), total: sum('total') });
        },
      }),
    ),
  );
  await code;
}

export async function downloadSizeOf(core: SourceCore, paths: Paths, options: BatchOptions): Promise<number> {
  const shares = sharesOf(core, paths, options);
  const sizes = await Promise.all(
    shares.map(async ([{ driver }, files]) => (await driver.downloadSizeFound?.(files)) ?? 0),
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}

export async function evictPaths(core: SourceCore, paths: Paths, options: BatchOptions): Promise<void> {
  for (const [{ driver }, files] of sharesOf(core, paths, options)) await driver.evictFound?.(files);
}

export function unloadPaths(core: SourceCore, paths: Paths, options: BatchOptions): void {
  for (const [{ driver }, files] of sharesOf(core, paths, options)) driver.unloadFound?.(files);
}
