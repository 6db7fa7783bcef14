import type { FileSource } from '../lib/file-source.js';
import { coreOf } from '../lib/layers/source-core.js';
import { LITTER } from '../lib/paths/litter.js';
import type { DiskEntry } from '../sources/hard-disk/disk-folder.js';
import { type SourceInput, withInput } from './input.js';
import { type InventoryOptions, type Item, takeInventory } from './inventory.js';
import { Reporter } from './reporter.js';
import {
  type PackOptions,
  type PackOutput,
  type PackResult,
  guardOutput,
  outputPath,
  writeArchive,
} from './write-archive.js';

/** What a pack of the source would hold: no litter, nothing excluded, and not the output itself. */
export function packableItems(
  source: FileSource,
  to: PackOutput | undefined,
  options: InventoryOptions,
): Item[] {
  const output = to && outputPath(to);
  const items = takeInventory(source, { ...options, exclude: [...LITTER, ...(options.exclude ?? [])] });
  return output
    ? items.filter(({ place }) => (place.found as DiskEntry | undefined)?.real !== output)
    : items;
}

/** Writes all that a reader of `from` sees as one archive. A patch, given alone, stays a patch. */
export function pack(from: SourceInput, to: PackOutput, options: PackOptions): Promise<PackResult> {
  const reporter = new Reporter(options);
  return guardOutput(to, () =>
    withInput(from, { ...options, onWarning: reporter.warn }, (source) => {
      const { from: base, to: result } = coreOf(source).lineage;
      const patch = base === undefined ? undefined : { from: base, to: result! };
      const items = packableItems(source, to, {
        exclude: options.exclude,
        withMarks: !!patch,
        warn: reporter.warn,
      });
      return writeArchive(items, patch, to, options, reporter);
    }),
  );
}
