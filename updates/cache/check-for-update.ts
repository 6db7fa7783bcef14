// `checkForUpdate` for a source whose archives are at URLs.
import { digest } from '#digest';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import type { LatestRelease } from '../../io/http/release-feed.js';
import { encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, explain, messageOf, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { displayUrl } from '../../lib/paths/location.js';
import { shownFilesOf, stackedIn } from '../../lib/services/stacks.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { type RemoteArchive, remoteArchives } from '../../sources/storage/remote-archive.js';
import { StorageSource } from '../../sources/storage/storage-source.js';
import type { Update, UpdateOptions } from '../update.js';
import { ComingArchive, type Successor } from './coming-archive.js';
import { Holdings } from './files-to-update.js';
import type { HttpCache } from './http-cache.js';

/** An archive of the game, with where it came from. */
interface Layer extends RemoteArchive {
  readonly source: StorageSource;
}

function layersOf(game: FileSource): Layer[] {
  return [...new Set(stackedIn(game).map(({ source }) => source))].flatMap((source) => {
    if (!(source instanceof StorageSource && source.archive.index instanceof JpakIndex)) return [];
    const remote = remoteArchives.get(source.archive);
    return remote ? { ...remote, source } : [];
  });
}

const seriesOf = ({ options }: Layer, url: string): string | undefined =>
  options.feed?.seriesOf(new URL(url));

function holdingsOf(game: FileSource, { source }: Layer): Holdings {
  const { index, data } = source.archive;
  return new Holdings(
    shownFilesOf(game, source).map((file) => [file.path, data.holds!(index.rangeOf(file)!)]),
  );
}

/** What takes the place of a layer at `url`. With `isAdded`, it is a new layer that is opened as that one was. */
function successorOf(game: FileSource, layer: Layer, url: string, isAdded = false): Successor | undefined {
  const cache = (layer.options.cache as HttpCache | undefined)?.state;
  if (!cache) return undefined;
  const { archive } = layer.source;
  const needs = (): ((path: string) => boolean) => {
    if (isAdded) {
      const holdsAll = layersOf(game).every((one) => holdingsOf(game, one).isWhole);
      return () => holdsAll;
    }
    const holdings = holdingsOf(game, layer);
    return (path) => holdings.needs(path);
  };
  const open = isAdded ? undefined : { archive, copy: cache.open.get(archive)! };
  return { url, options: layer.options, context: layer.context, cache, open, needs };
}

async function find(
  successor: Successor | undefined,
  signal?: AbortSignal,
): Promise<ComingArchive | undefined> {
  if (!successor) return undefined;
  const path = displayUrl(successor.url);
  return ComingArchive.find(successor, signal).catch((error) => {
    throw explain(error, `Cannot check ${quote(path)} for an update`, { path }, signal);
  });
}

/** A release with new URLs brings its own page, which may have keys that this one lacks. It then fetches for itself. */
async function findInRelease(
  game: FileSource,
  layers: readonly Layer[],
  url: string,
  signal?: AbortSignal,
): Promise<ComingArchive | undefined> {
  const own = layers.find((layer) => seriesOf(layer, layer.url) === seriesOf(layer, url));
  if (own?.url === url) return undefined;
  let cause: unknown;
  for (const layer of own ? [own] : layers) {
    try {
      return await find(successorOf(game, layer, url, !own), signal);
    } catch (error) {
      if (!['ERR_VFS_SECRET', 'ERR_VFS_SIGNATURE'].includes(codeOf(error)!)) throw error;
      cause = error;
    }
  }
  const { onWarning = ({ message }) => console.warn(message) } = layers[0].options;
  onWarning({ message: `A part of the update is left for the next start. ${messageOf(cause)}`, cause });
  return undefined;
}

function updateOf(
  archives: readonly ComingArchive[],
  contentId: string,
  latest: Omit<LatestRelease, 'archives'>,
): Update {
  const total = archives.reduce((sum, { found }) => sum + found.bytes, 0);
  const calls = new SerialQueue();
  let loaded = 0;
  const download = async ({ signal, onProgress }: UpdateOptions = {}): Promise<void> => {
    const report = (bytes: number): void =>
      onProgress?.({ phase: 'downloading', loaded: (loaded = Math.max(loaded, bytes)), total });
    signal?.throwIfAborted();
    report(0);
    let before = 0;
    for (const archive of archives) {
      await archive.download(signal, (bytes) => report(before + bytes));
      report((before += archive.found.bytes));
    }
    await latest.download?.(signal);
  };
  return {
    release: archives.find(({ found }) => found.release !== undefined)?.found.release,
    contentId,
    bytes: total,
    download: (options) => calls.run(() => download(options)),
    apply: (options) =>
      calls.run(async () => {
        await download(options);
        for (const archive of archives) await archive.apply();
        await latest.apply?.();
      }),
    discard: () =>
      calls.run(async () => {
        for (const archive of archives) await archive.discard();
        loaded = 0;
      }),
  };
}

export async function checkForUpdate(game: FileSource, signal?: AbortSignal): Promise<Update | undefined> {
  signal?.throwIfAborted();
  const layers = layersOf(game);
  const fed = layers.filter((layer) => seriesOf(layer, layer.url) !== undefined);
  const fixed = layers.filter((layer) => !fed.includes(layer));
  if (fed.length === 0 && fixed.length > 0 && !fixed.some(({ options }) => options.cache)) {
    const message = 'An update is downloaded into a cache. Open the game with the option "cache".';
    throw new VfsError('EINVAL', message, { source: game.name });
  }
  const feed = fed[0]?.options.feed;
  const latest = await feed?.latest(signal);
  const found = await Promise.all([
    ...(latest?.archives ?? []).map((url) => findInRelease(game, fed, url, signal)),
    ...fixed.map((layer) => find(successorOf(game, layer, layer.url), signal)),
  ]);
  const archives = found.filter((archive) => archive !== undefined);
  if (archives.length === 0 && !latest) return undefined;
  const ids = archives.map(({ found }) => found.contentId);
  const isOne = ids.length === 1 && layers.length === 1;
  const contentId = isOne
    ? ids[0]
    : await digest.sha256(encodeText([...ids, ...(latest?.archives ?? [])].join()));
  return updateOf(archives, contentId, { apply: () => feed?.apply?.(), ...latest });
}
