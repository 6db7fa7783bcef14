import { disk } from '#disk';
import { VfsError, explain, quote } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { Request } from '../lib/layers/request.js';
import { filesNamedBy } from '../lib/layers/searching.js';
import { coreOf } from '../lib/layers/source-core.js';
import { fold } from '../lib/paths/fold.js';
import { joinPath, partsOf, pathWithin } from '../lib/paths/path.js';
import { whyNotOnWindows } from '../lib/paths/windows-names.js';
import type { Warning } from '../lib/source-types.js';
import { chunksOf, withOutput, withStream } from '../lib/streams/virtual-stream.js';
import { AtomicOutput } from '../sources/hard-disk/atomic-output.js';
import { absolutePath, eventualRealPath, isInside, unlessMissing } from '../sources/hard-disk/file-system.js';
import { type OpenSourceOptions, type SourceInput, withInput } from './input.js';
import { Item, takeInventory } from './inventory.js';
import { Reporter } from './reporter.js';

const FILES_AT_A_TIME = 8;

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
  const request = new Request(coreOf(source), path);
  const isPlain = request.stack === coreOf(source).stack;
  if (isPlain && (request.isRoot || request.stack.resolve(request.path)?.type === 'directory')) {
    return everything().filter((item) => pathWithin(request.path, item.path) !== undefined);
  }
  const files = filesNamedBy(request);
  if (files.length === 0) throw request.missing('read');
  return files.map((place) => new Item(source, place, joinPath(place.layer.origin, place.path)));
}

function select(source: FileSource, paths: ExtractOptions['paths'], reporter: Reporter): Item[] {
  let all: Item[] | undefined;
  const everything = (): Item[] => (all ??= takeInventory(source, reporter));
  if (coreOf(source).lineage.from !== undefined) {
    const message =
      'This is a patch: only its added and changed files are extracted, and what it deletes is not applied.';
    reporter.warn({ message, source: source.name });
  }
  if (paths === undefined) return everything();
  const chosen = [paths].flat().flatMap((path) => itemsAt(source, path, everything));
  return [...new Map(chosen.map((item) => [item.path, item])).values()];
}

/** The real path at which an item goes, once it is certain that it may. */
function targetOf(item: Item, root: string, force: boolean): string {
  const { fs, path: paths, isWindows } = disk;
  const refuse = (code: string, reason: string): never => {
    throw new VfsError(code, `Cannot extract ${quote(item.path)}: ${reason}. Nothing was written.`, {
      path: item.path,
    });
  };
  const fault = isWindows ? partsOf(item.path).map(whyNotOnWindows).find(Boolean) : undefined;
  if (fault) refuse('EINVAL', fault);
  const full = paths.join(root, item.path);
  // A link in a file's place is replaced, and not followed.
  const target =
    item.type === 'file'
      ? paths.join(eventualRealPath(fs, paths.dirname(full)), paths.basename(full))
      : eventualRealPath(fs, full);
  if (!isInside(root, target)) refuse('EINVAL', 'a link in the output folder would take it outside');
  const existing = unlessMissing(() => fs.lstatSync(target, { throwIfNoEntry: false }));
  if (existing && existing.isDirectory() !== (item.type === 'directory')) {
    refuse('EEXIST', `${quote(target)} is in the way`);
  }
  if (existing && item.type === 'file' && !force)
    refuse('EEXIST', `${quote(target)} exists. Use --force to overwrite`);
  return target;
}

async function writeItem(
  item: Item,
  target: string,
  options: ExtractOptions,
  reporter: Reporter,
): Promise<void> {
  try {
    if (item.type === 'directory') return void disk.fs.mkdirSync(target, { recursive: true });
    await withStream(item.open(), (stream) =>
      withOutput(new AtomicOutput(disk.fs, target, false), async (output) => {
        for await (const chunk of chunksOf(stream, options)) {
          await output.write(chunk);
          reporter.advance(item, chunk.length);
        }
      }),
    );
  } catch (error) {
    throw error instanceof VfsError
      ? error
      : explain(error, `Cannot write ${quote(target)}`, { path: item.path }, options.signal);
  }
}

/** Where the system ignores case, two files that differ only so would land on one another. */
function assertDistinct(item: Item, target: string, written: Map<string, string>): void {
  const twin = written.get(fold(target));
  written.set(fold(target), target);
  const inodeOf = (path: string): number | undefined =>
    disk.fs.lstatSync(path, { throwIfNoEntry: false })?.ino;
  if (twin === undefined || inodeOf(twin) !== inodeOf(target)) return;
  const message = `Cannot extract ${quote(item.path)}: this disk takes it for ${quote(twin)}. Extract it to another folder.`;
  throw new VfsError('EEXIST', message, { path: item.path });
}

/** Writes the files of `from` into a folder, and never outside it. Each file appears whole or not at all. */
export function extract(
  from: SourceInput,
  to: string | URL,
  options: ExtractOptions,
): Promise<ExtractResult> {
  const reporter = new Reporter(options);
  return withInput(from, { ...options, onWarning: reporter.warn }, async (source) => {
    const root = eventualRealPath(disk.fs, absolutePath(to));
    if (unlessMissing(() => disk.fs.statSync(root))?.isDirectory() === false) {
      throw new VfsError('ENOTDIR', `Cannot extract into ${quote(root)}: it is a file. Name a folder.`, {
        path: root,
      });
    }
    const items = select(source, options.paths, reporter);
    const queue = items
      .map((item) => ({ item, target: targetOf(item, root, options.force ?? false) }))
      .reverse();
    const size = reporter.expect(items);
    try {
      disk.fs.mkdirSync(root, { recursive: true });
    } catch (error) {
      throw explain(error, `Cannot make the folder ${quote(root)}`, { path: root });
    }

    const written = new Map<string, string>();
    const inProgress = new Map<string, Promise<void>>();
    const work = async (): Promise<void> => {
      for (let next = queue.pop(); next; next = queue.pop()) {
        const { item, target } = next;
        const key = fold(target);
        const writing = Promise.resolve(inProgress.get(key)).then(() => {
          if (item.type === 'file') assertDistinct(item, target, written);
          return writeItem(item, target, options, reporter);
        });
        inProgress.set(key, writing);
        await writing.catch((error) => {
          queue.length = 0;
          throw error;
        });
      }
    };
    const workers = Array.from({ length: FILES_AT_A_TIME }, work);
    await Promise.allSettled(workers);
    await Promise.all(workers);
    return { files: items.filter(({ type }) => type === 'file').length, size, warnings: reporter.warnings };
  });
}
