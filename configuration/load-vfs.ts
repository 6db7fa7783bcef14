import type { Configuration, DeclaredSource } from './grammar/declarations.js';
import { decodeXml } from './grammar/decode-xml.js';
import { NamedValues, type ValueOptions } from './grammar/named-values.js';
import { parseXml } from './grammar/parse-xml.js';
import { checkAt, describePosition } from './grammar/position.js';
import { readConfiguration } from './grammar/read-configuration.js';
import type { Bytes } from '../lib/bytes/bytes.js';
import { VfsError, explain, quote } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { LayersBelow } from '../lib/services/layers-below.js';
import { declareType, familyOf } from '../lib/services/source-facts.js';
import { resolveLimits } from '../lib/limits.js';
import type { MountOptions } from '../lib/mount-options.js';
import { lastPartOf } from '../lib/paths/location.js';
import type { CommonOptions } from '../lib/plugins/plugin.js';
import type { PublicKeys } from '../lib/plugins/publishing.js';
import { PluginSet } from '../lib/plugins/plugin-set.js';
import { Vfs } from '../lib/vfs.js';
import { checkPatches } from '../sources/patches/check-patches.js';
import { Origin } from './origin.js';
import { SourceOpener, definePaths } from './source-opener.js';
import type { HttpOptions } from '../sources/storage/url-cache.js';
import { isLocation } from '../sources/storage/open-storage.js';

/** For `loadVfs`. Warnings go to `console.warn` unless there is an `onWarning`. */
export interface LoadOptions extends CommonOptions, HttpOptions, ValueOptions {
  /** The name of the `Vfs`. Default: the file's name. */
  name?: string;
  /** Every archive and mod in it must be signed by one of these keys, whatever its `PublicKey` says. */
  publicKey?: PublicKeys;
  /** @internal The file's bytes, for a page that has them already. */
  contents?: Bytes;
  /** @internal Is told each path on disk that the file names, whether or not anything is there. */
  onPath?(path: string): void;
  /** @internal Reads the file as a page would, for a tool that builds one. */
  forPage?: {
    /** What to open in place of a source. It is called for each, winner first. */
    adapt(declared: DeclaredSource): DeclaredSource;
    /** Is told what came of each that `adapt` gave, unless it is optional and absent. */
    onOpen(declared: DeclaredSource, source: FileSource): void;
  };
}

interface OpenSource {
  declared: DeclaredSource;
  source: FileSource;
  /** What its factory got from `below()`. */
  views: LayersBelow[];
}

type Opening = Promise<OpenSource | undefined>;

const mountOptionsOf = ({ mount, checkBase }: DeclaredSource): MountOptions => ({ ...mount, checkBase });

/** Those that open, once all have succeeded or failed. */
async function thoseOpen(openings: readonly Opening[]): Promise<OpenSource[]> {
  const results = await Promise.allSettled(openings);
  return results.flatMap((result) => (result.status === 'fulfilled' && result.value) || []);
}

async function openOne(
  declared: DeclaredSource,
  lower: readonly Opening[],
  opener: SourceOpener,
): Promise<OpenSource | undefined> {
  const views: LayersBelow[] = [];
  const source = await opener.open(declared, async () => {
    const view = new LayersBelow(declared.mount.at);
    views.push(view);
    for (const layer of await thoseOpen(lower)) view.add(layer.source, mountOptionsOf(layer.declared));
    return view;
  });
  if (source) declareType(source, declared.type.id);
  return source && { declared, source, views };
}

/** Starts them all at once. Each may wait for those below it. */
function openAll(sources: readonly DeclaredSource[], opener: SourceOpener): Opening[] {
  const openings: Opening[] = [];
  for (const declared of [...sources].reverse()) openings.unshift(openOne(declared, [...openings], opener));
  return openings;
}

async function checkBases(vfs: Vfs, layers: readonly OpenSource[], signal?: AbortSignal): Promise<void> {
  try {
    await checkPatches(vfs, { signal });
  } catch (error) {
    const { source: name } = error as VfsError;
    const culprit = layers.find((layer) => familyOf(layer.source).some((source) => source.name === name));
    throw culprit ? explain(error, describePosition(culprit.declared.at)) : error;
  }
}

/** Fills an empty `Vfs`. If that fails, all that was opened is closed. */
async function fill(
  vfs: Vfs,
  configuration: Configuration,
  opener: SourceOpener,
  { signal, forPage }: LoadOptions,
): Promise<void> {
  definePaths(vfs, configuration.paths);
  const openings = openAll(
    forPage ? configuration.sources.map(forPage.adapt) : configuration.sources,
    opener,
  );
  const layers = await thoseOpen(openings);
  try {
    signal?.throwIfAborted();
    // The first failure in the file is reported, whichever came first in time.
    for (const opening of openings) await opening;
    for (const { source, declared } of layers)
      checkAt(declared.at, () => vfs.mount(source, mountOptionsOf(declared)));
    await checkBases(vfs, layers, signal);
    for (const { source, views } of layers) views.forEach((view) => view.follow(vfs, source));
    for (const { source, declared } of layers) forPage?.onOpen(declared, source);
  } catch (error) {
    await Promise.allSettled(layers.map(({ source }) => source.close()));
    throw error;
  }
}

/** Builds a `Vfs` from the XML at a path or URL, with the types in `options.plugins`. A failure leaves nothing open. */
export async function loadVfs(location: string | URL, options: LoadOptions): Promise<Vfs> {
  if (!isLocation(location) || /^\s*</.test(String(location))) {
    throw new VfsError('EINVAL', 'A configuration is loaded from the path or URL of its XML file.');
  }
  const { signal, onWarning = ({ message }) => console.warn(message) } = options;
  signal?.throwIfAborted();
  const limits = resolveLimits(options.limits);
  const plugins = new PluginSet(options.plugins);
  const origin = new Origin(location, limits, options.onPath);
  const { file } = origin;
  const bytes =
    options.contents ??
    (await origin.read({ ...options, onProgress: undefined }).catch((error) => {
      throw explain(error, `Cannot read the configuration ${quote(file)}`, { path: file }, signal);
    }));
  const values = new NamedValues(options, origin.isRemote);
  const elements = parseXml(decodeXml(bytes, file, onWarning), file, limits);
  const configuration = readConfiguration(elements, file, plugins, values, limits, options.forPage && 'web');
  const vfs = new Vfs({ name: options.name, defaultName: lastPartOf(file) });
  await fill(vfs, configuration, new SourceOpener(origin, plugins, values, options), options);
  return vfs;
}
