import { disk } from '#disk';
import type { OlderVersion } from '../formats/jpak/publish-job.js';
import { VfsError } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { labelOf } from '../lib/services/source-facts.js';
import { lineageOf } from '../sources/patches/lineage.js';
import { fold } from '../lib/paths/fold.js';
import { Glob } from '../lib/paths/glob.js';
import { folderOf, formatPath, joinPath, nameOf } from '../lib/paths/path.js';
import { type FileStream, stampOf } from '../io/disk/file-stream.js';
import { unlessMissing } from '../io/disk/file-system.js';
import { contentIdOf } from '../formats/jpak/content-id.js';
import { withHashCache } from './input/hash-cache.js';
import { hashFiles } from './input/hash-files.js';
import { type InputOptions, type SourceInput, withInput } from './input/open-input.js';
import { Item, archivesIn, isArchive } from './input/inventory.js';
import { packableItems } from './pack.js';
import { cacheFolderFor } from './project/project-source.js';
import { Reporter } from './reporter.js';
import type { ShippingOptions } from './shipping/private-files.js';
import { shipmentsOf } from './shipping/two-versions.js';
import { steady } from './input/steady-input.js';
import { type PackOutput, outputPath } from '../updates/archive-output.js';
import { checkReleaseOptions } from './releases/release-options.js';
import { type Entry, type PackOptions, type PackResult, writeArchive } from './write-archive.js';

/** How two versions differ. The lists hold the paths of files. */
export interface Comparison extends Pick<PackResult, 'withheld'> {
  added: string[];
  changed: string[];
  deleted: string[];
  /** The content id of the old version. */
  baseId: string;
  /** The content id of the new one. */
  contentId: string;
}

/** The summary of a patch. */
export interface DiffResult extends Omit<PackResult, 'contentId'>, Comparison {}

/** For `compare`. */
export interface CompareOptions extends InputOptions, ShippingOptions {
  /** Globs for what to leave out of the new version, and of an old one that is a folder. */
  exclude?: string | readonly string[];
}

/** One version: its content id, and its items by folded path. Several under one key differ only in spelling. */
interface Version {
  id: string;
  summary?: Pick<Comparison, 'withheld'>;
  groups: Map<string, { item: Item; hash: string | undefined }[]>;
}

function assertWholeVersion(source: FileSource, to: PackOutput | undefined): void {
  if (lineageOf(source).baseId !== undefined) {
    const advice =
      'Give a whole version: a folder, a full archive, or a configuration that has the patch over its base.';
    throw new VfsError('EINVAL', `${labelOf(source)} is a patch. ${advice}`, { source: source.name });
  }
  const output = to && outputPath(to);
  const stats = output ? unlessMissing(() => disk.fs.statSync(output)) : undefined;
  const input = stats && archivesIn(source).find(({ host }) => (host as FileStream).stamp === stampOf(stats));
  if (!input) return;
  const message = `The patch would replace ${labelOf(input.source)}, which it is made from. Give it a file of its own.`;
  throw new VfsError('EINVAL', message, { source: input.source.name });
}

async function versionOf(items: Item[], options: CompareOptions, reporter: Reporter): Promise<Version> {
  const groups: Version['groups'] = new Map();
  const contents = [];
  const hashes = await hashFiles(items, options, reporter.advance);
  for (const item of items) {
    const hash = hashes.get(item);
    contents.push({ path: item.path, hash });
    const key = fold(item.path);
    groups.set(key, [...(groups.get(key) ?? []), { item, hash }]);
  }
  return { id: await contentIdOf(contents), groups };
}

async function versionsOf(
  sources: FileSource[],
  to: PackOutput | undefined,
  options: CompareOptions,
  reporter: Reporter,
  onOutput?: () => void,
): Promise<[Version, Version]> {
  sources.forEach((source) => assertWholeVersion(source, to));
  const { warn } = reporter;
  const cacheFolder = cacheFolderFor(sources, options);
  // What players have in an archive is the old version whatever is excluded now, so the patch deletes such files.
  const excluded = new Glob(options.exclude ?? [], { limits: options.limits });
  const isShipped = ({ stored }: Item): boolean => isArchive(stored.holder);
  const [old, fresh] = shipmentsOf(sources, options, warn);
  const older = packableItems(sources[0], to, { shipment: old, warn, cacheFolder, onOutput }).filter(
    (item) => isShipped(item) || !excluded.covers(item.path),
  );
  const newer = packableItems(sources[1], to, {
    shipment: fresh,
    warn,
    cacheFolder,
    onOutput,
    exclude: options.exclude,
  });
  const [before, after] = await withHashCache(older, cacheFolder, warn, () =>
    withHashCache(newer, cacheFolder, warn, async () => {
      const shipped = [await old.sift(older, false), await fresh.sift(newer, to !== undefined)];
      reporter.expect(shipped.flat());
      return [await versionOf(shipped[0], options, reporter), await versionOf(shipped[1], options, reporter)];
    }),
  );

  const ids = archivesIn(sources[0]).flatMap(({ index }) => index.contentId ?? []);
  if (ids.length > 0 && !ids.includes(before.id)) {
    const advice = 'Give only the base and its patches, without mods, saves or mount points.';
    warn({
      message: `No one archive or patch in the old version has all its content, so the patch will fit none of them. ${advice}`,
    });
  }
  return [before, { ...after, summary: fresh.summary }];
}

const filesOf = (group: { item: Item }[] = []): Item[] =>
  group.map(({ item }) => item).filter(({ type }) => type === 'file');

/** What a patch must hold so that, mounted over `older`, it reads as `newer`. */
function plan(older: Version, newer: Version): { comparison: Comparison; entries: Entry[] } {
  const comparison: Comparison = {
    added: [],
    changed: [],
    deleted: [],
    baseId: older.id,
    contentId: newer.id,
    ...newer.summary,
  };
  const report = (list: string[], files: Item[]): void =>
    files.forEach(({ path }) => list.push(formatPath(path)));
  const describe = (group: { item: Item; hash?: string }[] = []): string =>
    group.map(({ item, hash }) => `${item.path}\0${hash}`).join('\0');
  const folderAt = (key: string): Item | undefined =>
    newer.groups.get(key)?.find(({ item }) => item.type === 'directory')?.item;

  const entries = new Set<Entry>();
  // The top layer spells a folder, so the patch names each of its own as the new version does.
  const add = (entry: Entry): void => {
    const parent = folderAt(fold(folderOf(entry.path)));
    if (parent && !entries.has(parent)) add(parent);
    entries.add(entry);
  };

  for (const [key, group] of newer.groups) {
    const before = older.groups.get(key);
    if (describe(before) === describe(group)) continue;
    // A name in the patch hides all its spellings below, so a group goes in whole.
    group.forEach(({ item }) => add(item));
    report(filesOf(before).length > 0 ? comparison.changed : comparison.added, filesOf(group));
  }
  for (const [key, group] of older.groups) {
    if (filesOf(newer.groups.get(key)).length === 0) report(comparison.deleted, filesOf(group));
    const parentKey = folderOf(key);
    const parent = folderAt(parentKey);
    // One mark covers a whole folder, and so does a file that has taken its place.
    if (newer.groups.has(key) || (parentKey !== '' && !parent)) continue;
    const { item } = group[0];
    add({
      path: joinPath(parent?.path ?? '', nameOf(item.path)),
      type: 'deleted',
      size: 0,
      open: () => item.open(),
    });
  }
  return { comparison, entries: [...entries] };
}

/** The files that deltas may start from. A name that has several spellings has none, since a reader might take another. */
function deltaBaseOf({ groups }: Version): OlderVersion {
  const files = [...groups.values()].flatMap((group) => (group.length === 1 && group[0].hash ? group : []));
  return new Map(
    files.map(({ item, hash }) => [item.path, { hash: hash!, open: () => steady(item).open() }]),
  );
}

function withBoth<T>(
  older: SourceInput,
  newer: SourceInput,
  options: InputOptions,
  use: (sources: FileSource[]) => Promise<T>,
): Promise<T> {
  return withInput(older, options, (first) => withInput(newer, options, (second) => use([first, second])));
}

/** Says what `diff` would put in a patch, without writing one. */
export function compare(
  older: SourceInput,
  newer: SourceInput,
  options: CompareOptions,
): Promise<Comparison> {
  return withBoth(older, newer, options, async (sources) => {
    const [before, after] = await versionsOf(sources, undefined, options, new Reporter(options));
    return plan(before, after).comparison;
  });
}

/** Writes the patch that turns `older` into `newer`: added and changed files, and deletion marks. */
export async function diff(
  older: SourceInput,
  newer: SourceInput,
  to: PackOutput,
  options: PackOptions,
): Promise<DiffResult> {
  const reporter = new Reporter(options);
  await checkReleaseOptions(options, 'diff');
  return withBoth(older, newer, { ...options, onWarning: reporter.warn }, async (sources) => {
    const origin = { base: sources[0], source: sources[1], holdsOutput: false };
    const [before, after] = await versionsOf(
      sources,
      to,
      options,
      reporter,
      () => (origin.holdsOutput = true),
    );
    const { comparison, entries } = plan(before, after);
    // A file that changed after it was compared would make a patch that does not lead to the version it names.
    const compared = entries.map((entry) => (entry instanceof Item ? steady(entry) : entry));
    const deltaBase = options.delta ? deltaBaseOf(before) : undefined;
    return {
      ...(await writeArchive(compared, comparison, to, options, reporter, { deltaBase }, origin)),
      ...comparison,
    };
  });
}
