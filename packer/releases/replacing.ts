// Puts the release rules before a pack or a patch, and gives a signed archive its number and id.
import { disk } from '#disk';
import { contentIdOf } from '../../formats/jpak/content-id.js';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { resolveLimits } from '../../lib/limits.js';
import { isRemote, lastPartOf } from '../../lib/paths/location.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import { type VirtualStream, withStream } from '../../lib/streams/virtual-stream.js';
import { openStorage } from '../../sources/storage/open-storage.js';
import {
  type Release,
  type Replaced,
  lossesOfPatch,
  lossesOfReplacing,
  needsContentId,
  refuseLosses,
  successorOf,
} from '../../updates/release-rules.js';
import { LiveRelease } from '../../updates/publish/live-release.js';
import { outsideOf, releaseOf } from '../../updates/replaced-file.js';
import { type PackOutput, cannotWrite, lookAtOutput, outputPath } from '../../updates/archive-output.js';
import { hashFiles } from '../input/hash-files.js';
import { type Item, archivesIn, isArchive } from '../input/inventory.js';
import { ProjectSource } from '../project/project-source.js';
import { lossesOfPlainCopy } from '../shipping/plain-copies.js';
import type { PackOptions } from '../write-archive.js';

/** What an archive is made from. */
export interface Origin {
  source: FileSource;
  /** For a patch: the version that it lies over. */
  base?: FileSource;
  /** Whether the file at the output was found among the files to pack. */
  holdsOutput: boolean;
  /** Whether the caller gave a secret for the input alone, and so means to decrypt it. */
  isConverted?: boolean;
  /** Unless it is a patch: all that it will hold. */
  items?: readonly Item[];
}

/** A .jpak is opened without its parts, which may be gone. */
async function describeFile(file: VirtualStream, options: PackOptions): Promise<Replaced> {
  const limits = resolveLimits(options.limits);
  const outside = await outsideOf(file, limits);
  if (outside.kind !== 'archive') return outside;
  const context = {
    signal: options.signal,
    limits,
    plugins: new PluginSet(options.plugins),
    joinParts: async () => file,
  };
  for (const secret of new Set([options.secret, options.inputSecret])) {
    try {
      const index = await JpakIndex.open(file, { ...context, secret });
      return { ...outside, ...(index && releaseOf(index)) };
    } catch (error) {
      if (['ERR_VFS_CORRUPT', 'ERR_VFS_UNSUPPORTED'].includes(codeOf(error) ?? '')) return outside;
      if (codeOf(error) !== 'ERR_VFS_SECRET') throw error;
    }
  }
  return { ...outside, kind: 'locked' };
}

/**
 * An archive among the files to pack is either an asset or the last run's output. It is taken for the output if it has
 * the format that is being written, and a file at a path that the input has too.
 */
async function asOpened(
  path: string,
  known: Replaced,
  origin: Origin,
  options: PackOptions,
): Promise<Replaced> {
  const { secret, plugins, limits, signal, format = 'jpak' } = options;
  try {
    const archive = await openStorage(path, { secret, plugins, limits, signal });
    try {
      const files =
        origin.holdsOutput && archive.info.listable ? archive.getFiles('', { recurse: true }) : [];
      const isLastOutput =
        archive.info.format === format &&
        (files.length === 0 || files.some((file) => origin.source.exists(file)));
      return {
        ...releaseOf(archive.archive.index),
        kind: origin.holdsOutput && !isLastOutput ? 'asset' : 'archive',
      };
    } finally {
      await archive.close();
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (codeOf(error) !== 'ERR_VFS_SECRET') return known;
    return { ...known, encrypted: true, kind: origin.holdsOutput ? 'asset' : 'locked' };
  }
}

async function replacedAt(
  to: PackOutput,
  origin: Origin,
  options: PackOptions,
): Promise<Replaced | undefined> {
  const path = outputPath(to);
  if (path === undefined || !lookAtOutput(to, () => disk.fs.statSync(path))?.isFile()) return undefined;
  const file = lookAtOutput(to, () => new FileStream(disk.fs, path));
  if (!file) return undefined;
  const known = await withStream(file, () => describeFile(file, options)).catch(
    (error) => (options.signal?.throwIfAborted(), cannotWrite(String(to), error)),
  );
  return known.kind === 'other' || origin.holdsOutput ? asOpened(path, known, origin, options) : known;
}

/** The name of the input, which its versions share wherever they are built. */
function defaultIdOf(source: FileSource): string {
  if (isArchive(source) && source.info.id !== undefined) return source.info.id;
  const place = source instanceof ProjectSource ? source.definedBy : source.location;
  if (place === undefined) return source.name;
  const name = isRemote(place) ? lastPartOf(place) : disk.path.basename(disk.path.resolve(place));
  return name.normalize() || source.name;
}

function numbering(
  earlier: Iterable<Replaced>,
  isPatch: boolean,
  source: FileSource,
  { signingKey, unnumbered, release, id }: PackOptions,
): Pick<Release, 'release' | 'id'> {
  if (signingKey === undefined || unnumbered) return { release, id };
  const next = successorOf([...earlier], isPatch);
  return {
    release: release ?? next.release,
    id: id ?? next.id ?? (isPatch ? undefined : defaultIdOf(source)),
  };
}

async function contentIdOfItems(items: readonly Item[], options: PackOptions): Promise<string> {
  const hashes = await hashFiles(items, options);
  return contentIdOf(items.map((item) => ({ path: item.path, hash: hashes.get(item) })));
}

/** What the new archive takes the place of, on the disk and on the host, by the names that messages give them. */
async function predecessors(
  to: PackOutput,
  live: LiveRelease | undefined,
  origin: Origin,
  options: PackOptions,
): Promise<Map<string, Replaced>> {
  const own = await replacedAt(to, origin, options);
  const all = new Map(own && [[quote(String(to)), own]]);
  return live ? all.set(live.name, await describeFile(live.openHead(), options)) : all;
}

/** The number and id that would follow those of the archive at `path`, or of `previous`. */
export async function successorAt(
  path: string,
  source: FileSource,
  options: PackOptions,
): Promise<Pick<Release, 'release' | 'id'>> {
  const live = options.previous ? await LiveRelease.open(options.previous, path, options) : undefined;
  const earlier = await predecessors(path, live, { source, holdsOutput: false }, options);
  return successorOf([...earlier.values()], false);
}

/** Fails if the archive may not be written at `to`, or follow `live`. Otherwise it gives the archive's number and id. */
export async function approveOutput(
  to: PackOutput,
  live: LiveRelease | undefined,
  origin: Origin,
  patch: { contentId: string } | undefined,
  options: PackOptions,
): Promise<Pick<Release, 'release' | 'id'>> {
  const { signingKey, secret, force, confirm } = options;
  const needsLook = !force || signingKey !== undefined;
  const earlier = needsLook ? await predecessors(to, live, origin, options) : new Map<string, Replaced>();
  const { release, id } = numbering(earlier.values(), !!patch, origin.source, options);
  const signer = signingKey && (await import('../../formats/jpak/signing/keys.js')).publicKeyOf(signingKey);
  const next: Release = {
    encrypted: secret !== undefined,
    signed: !!signer,
    signer,
    isPatch: !!patch,
    release,
    id,
  };
  if (!force) {
    if ([...earlier.values()].some((old) => needsContentId(old, next)))
      next.contentId = patch?.contentId ?? (await contentIdOfItems(origin.items!, options));
    const bases = origin.base ? archivesIn(origin.base).map(({ index }) => releaseOf(index)) : [];
    const mayBePlainCopy = ![next, ...earlier.values(), ...bases].some(({ encrypted }) => encrypted);
    const losses = [
      ...[...earlier].flatMap(([name, old]) => lossesOfReplacing(name, old, next)),
      ...lossesOfPatch(bases, next),
      ...(mayBePlainCopy ? lossesOfPlainCopy(origin, options) : []),
    ];
    if (confirm) confirm(losses.map(({ reason }) => reason));
    else refuseLosses(losses);
  }
  if (signer && release === undefined && !patch && !options.unnumbered) {
    const message =
      'A signed archive needs a number, so that players cannot be sent back to an older one, and the output has none to follow. Give "release" (--release), starting with 1, or name the published one in "previous" (--previous).';
    throw new VfsError('EINVAL', message);
  }
  return { ...(release !== undefined && { release }), ...(id !== undefined && { id }) };
}
