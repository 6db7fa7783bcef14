import type { FileSource } from '../../lib/file-source.js';
import { lineageOf } from '../../sources/patches/lineage.js';
import { filesAt } from '../../lib/services/stored-entry.js';
import { parsePath, pathWithin } from '../../lib/paths/path.js';
import type { Warning } from '../../lib/source-values.js';
import { absolutePath } from '../../io/disk/file-system.js';
import { type ExtractionPlan, planExtraction } from './extract-plan.js';
import { groupTwins, writeExtraction } from './extract-writer.js';
import { NewTree } from './new-tree.js';
import { type OpenSourceOptions, type SourceInput, withInput } from '../input/open-input.js';
import { Item, takeInventory } from '../input/inventory.js';
import { Reporter } from '../reporter.js';

/** For `extract`. */
export interface ExtractOptions extends OpenSourceOptions {
  /** Files, folders or globs. Default: everything. */
  paths?: string | readonly string[];
  /** Replaces files that are there. Without it, one such file is an error before anything is written. */
  force?: boolean;
}

/** The summary of an extraction. */
export interface ExtractResult {
  files: number;
  size: number;
  warnings: Warning[];
}

/** What one path names, under plain paths. A file needs no listing, which some archives cannot give. */
function itemsAt(source: FileSource, path: string, everything: () => Item[]): Item[] {
  const { defined, path: plain } = parsePath(path);
  if (defined === undefined && source.stat(path)?.type === 'directory') {
    return everything().filter((item) => pathWithin(plain, item.path) !== undefined);
  }
  return filesAt(source, path).map((file) => new Item(file));
}

function select(source: FileSource, paths: ExtractOptions['paths'], reporter: Reporter): Item[] {
  let all: Item[] | undefined;
  const everything = (): Item[] => (all ??= takeInventory(source, reporter));
  if (lineageOf(source).baseId !== undefined) {
    const message =
      'This is a patch: only its added and changed files are extracted, and what it deletes is not applied.';
    reporter.warn({ message, source: source.name });
  }
  if (paths === undefined) return everything();
  const chosen = [paths].flat().flatMap((path) => itemsAt(source, path, everything));
  return [...new Map(chosen.map((item) => [item.path, item])).values()];
}

/** Writes the files of `from` into a folder, and never outside it. If it fails, the folder stays as it was. */
export function extract(
  from: SourceInput,
  to: string | URL,
  options: ExtractOptions,
): Promise<ExtractResult> {
  const reporter = new Reporter(options);
  return withInput(from, { ...options, onWarning: reporter.warn }, async (source) => {
    const folder = absolutePath(to);
    const items = select(source, options.paths, reporter);
    const makePlan = (): ExtractionPlan => planExtraction(items, folder, options.force ?? false);
    const plan = makePlan();
    const size = reporter.expect(items);
    // Names that a disk may take for one need the care that each file gets in a folder that exists.
    if (!plan.isNew || groupTwins(plan.files).length < plan.files.length) {
      await writeExtraction(plan, reporter, options.signal);
    } else if (!(await new NewTree(plan, reporter).write(options.signal))) {
      reporter.expect(items);
      await writeExtraction(makePlan(), reporter, options.signal);
    }
    return { files: plan.files.length, size, warnings: reporter.warnings };
  });
}
