import type { FileSource } from '../lib/file-source.js';
import { lineageOf } from '../sources/patches/lineage.js';
import { LITTER } from '../lib/paths/litter.js';
import { pathWithin } from '../lib/paths/path.js';
import { CHUNK_SIZE } from '../lib/streams/virtual-stream.js';
import { isInside } from '../io/disk/file-system.js';
import { withHashCache } from './input/hash-cache.js';
import { type SourceInput, withInput } from './input/open-input.js';
import { type InventoryOptions, type Item, takeInventory } from './input/inventory.js';
import { cacheFolderFor } from './project/project-source.js';
import { Reporter } from './reporter.js';
import { Shipment } from './shipping/shipment.js';
import { steady } from './input/steady-input.js';
import { withOlderVersions } from './releases/older-versions.js';
import { isOwnOutput } from '../updates/publish/site-folder.js';
import { type PackOutput, outputPath } from '../updates/archive-output.js';
import { checkReleaseOptions } from './releases/release-options.js';
import { type PackOptions, type PackResult, writeArchive } from './write-archive.js';

/** With links resolved, as items have theirs. A folder that cannot be reached lies in no input. */
function cachePath(folder: string | URL): string | undefined {
  try {
    return outputPath(folder);
  } catch {
    return undefined;
  }
}

/** What a pack of the source would hold: no litter, nothing excluded, and not the output itself. */
export function packableItems(
  source: FileSource,
  to: PackOutput | undefined,
  options: InventoryOptions & { onOutput?(): void },
): Item[] {
  const output = to && outputPath(to);
  const cache = options.cacheFolder && cachePath(options.cacheFolder);
  const ownPaths = [output, cache].filter((path): path is string => !!path);
  /** A folder that is there only for the output or the cache, or for saves to be written to, is no part of the game. */
  const isScaffolding = ({ stored: { found, holder, realPath } }: Item): boolean =>
    (holder.writable && !found?.path) || (!!realPath && ownPaths.some((own) => isInside(realPath, own)));

  const kept: Item[] = [];
  const exclude = [LITTER, options.exclude ?? []].flat();
  // Backwards, a folder comes right after its first child, if any is kept.
  for (const item of takeInventory(source, { ...options, exclude }).reverse()) {
    const isEmpty = (): boolean => pathWithin(item.path, kept.at(-1)?.path ?? '') === undefined;
    const isLeftOut =
      item.type === 'directory'
        ? isScaffolding(item) && isEmpty()
        : !!output && isOwnOutput(output, item.stored.realPath);
    if (!isLeftOut) kept.push(item);
    else if (item.stored.realPath === output) options.onOutput?.();
  }
  return kept.reverse();
}

/** Writes what ships of `from` as one archive. A patch, given alone, stays a patch. */
export async function pack(from: SourceInput, to: PackOutput, options: PackOptions): Promise<PackResult> {
  const reporter = new Reporter(options);
  const opening = { ...options, onWarning: reporter.warn };
  await checkReleaseOptions(options, 'pack');
  return withInput(from, opening, (source) => {
    const { baseId, contentId } = lineageOf(source);
    const patch = baseId === undefined ? undefined : { baseId, contentId: contentId! };
    const cacheFolder = cacheFolderFor([source], options);
    let holdsOutput = false;
    const shipment = options.verbatim ? undefined : new Shipment(source, options, reporter.warn);
    const listed = packableItems(source, to, {
      shipment,
      onOutput: () => (holdsOutput = true),
      cacheFolder,
      exclude: options.exclude,
      withMarks: !!patch,
      limits: options.limits,
      warn: reporter.warn,
    });
    return withHashCache(listed, cacheFolder, reporter.warn, async () => {
      const items = (await shipment?.sift(listed, true)) ?? listed;
      // A file that takes several reads could otherwise be stored as half of one version and half of the next.
      const entries = items.map((item) => (item.size > CHUNK_SIZE ? steady(item) : item));
      const origin = { source, holdsOutput, items, isConverted: source !== from && !!options.inputSecret };
      const result = await withOlderVersions([options.deltaFrom ?? []].flat(), opening, (deltaFrom) =>
        writeArchive(entries, patch, to, options, reporter, { deltaFrom }, origin),
      );
      return { ...result, ...shipment?.summary };
    });
  });
}
