// The entry `jade-vfs`. It binds the built-in plugins into the calls that take plugins.
import { aesType } from './filters/aes/aes-type.js';
import { deflateType } from './filters/deflate/deflate-filter.js';
import { VfsError } from './lib/errors.js';
import type { FileSource } from './lib/file-source.js';
import type { CommonOptions, Plugin, StorageInput } from './lib/plugins/plugin.js';
import { type PluginList, listOf } from './lib/plugins/plugin-list.js';
import { PluginSet } from './lib/plugins/plugin-set.js';
import type { Vfs } from './lib/vfs.js';
import type { CompareOptions, Comparison, DiffResult } from './packer/diff.js';
import type { ExtractOptions, ExtractResult } from './packer/extract/extract.js';
import type { OpenSourceOptions, SourceInput, WithCacheFolder } from './packer/input/open-input.js';
import type { OpenProject, OpenProjectOptions, Project } from './packer/project/project.js';
import { projectType } from './packer/project/project-type.js';
import { qubicleImporter } from './packer/importers/qubicle-importer.js';
import type { PullOptions, PullResult } from './packer/pull/pull.js';
import type { VerifyResult } from './packer/verify.js';
import type { PackOptions, PackResult } from './packer/write-archive.js';
import type { PackOutput } from './packer/archive-output.js';
import type { PublicKeys, SigningKeys } from './lib/plugins/publishing.js';
import type { CheckPatchesOptions } from './sources/patches/check-patches.js';
import { foreignFormats } from './formats/foreign-formats.js';
import { jpakFormat } from './formats/jpak/jpak-format.js';
import type { LoadOptions } from './configuration/load-vfs.js';
import type { ModsOptions } from './sources/mods/mod-types.js';
import type { ModsSource } from './sources/mods/mods-source.js';
import { sourceTypes } from './configuration/source-types/source-types.js';
import {
  type OpenStorageOptions,
  isLocation,
  openStorage as openAnyStorage,
} from './sources/storage/open-storage.js';
import type { StorageSource } from './sources/storage/storage-source.js';
import { webSourceTypes } from './configuration/source-types/web-source-types.js';

export { AesFilter } from './filters/aes/aes-filter.js';
export { type BlockContext, BlockFilter } from './filters/block/block-filter.js';
export type { FilterCapabilities } from './filters/block/capabilities.js';
export { DeflateFilter } from './filters/deflate/deflate-filter.js';
export type { Bytes, FileData } from './lib/bytes/bytes.js';
export { toText } from './lib/bytes/text.js';
export { VfsError, type VfsErrorCode, printable } from './lib/errors.js';
export { FileSource, type SourceSetup } from './lib/file-source.js';
export type { FileGroup, Found } from './lib/found.js';
export type { Limits } from './lib/limits.js';
export type { MountOptions } from './lib/mount-options.js';
export { Glob } from './lib/paths/glob.js';
export { normalizePath, pathKey } from './lib/paths/path.js';
export type {
  ArchiveContext,
  ArchiveEntry,
  ArchiveFile,
  ArchiveFormat,
  ArchiveLink,
  ArchiveTable,
  EntryDetails,
  PackItem,
  WriteJob,
  WriteSummary,
  WriterFeature,
} from './lib/plugins/archive-format.js';
export type { Filter, FilterContext, FilterSpec, FilterType } from './lib/plugins/filter.js';
export type { ImportInput, Importer } from './lib/plugins/importer.js';
export type { OptionDescription, OptionValue, OptionValues } from './lib/plugins/options.js';
export type { CommonOptions, Plugin, SourceContext, SourceType, StorageInput } from './lib/plugins/plugin.js';
export type { ZipData, ZipMethod } from './lib/plugins/zip-method.js';
export { type Secret, generateKey } from './lib/secret.js';
export type {
  BatchOptions,
  Conflict,
  EachWatched,
  Entry,
  FileOutput,
  FileContents,
  FindFileOptions,
  GetFilesOptions,
  Provider,
  ReadEvent,
  ReadFileOptions,
  Warning,
  WatchEvent,
  WatchOptions,
  WriteOptions,
} from './lib/source-values.js';
export type { StackedSource, Stacking, Standing } from './lib/stacking.js';
export type { WriteData } from './lib/streams/write-data.js';
export { BytesStream } from './lib/streams/bytes-stream.js';
export { toReadableStream } from './lib/streams/readable-stream.js';
export type {
  ByteRange,
  OutputStream,
  PreloadOptions,
  Progress,
  ReadOptions,
  VirtualStream,
} from './lib/streams/virtual-stream.js';
export { versionOf } from './lib/version-of.js';
export { Vfs } from './lib/vfs.js';

export type {
  OpenProject,
  OpenProjectOptions,
  Project,
  ProjectEdit,
  ProjectInput,
} from './packer/project/project.js';
export type { LeftOut } from './packer/project/project-source.js';
export type { Withheld } from './packer/shipping/withheld.js';
export type { ImportRule } from './packer/importers/importing.js';
export type { Problem } from './packer/verify.js';
export type { PackRule } from './packer/write-archive.js';
export { FilteredSource } from './sources/filtered/filtered-source.js';
export { type HardDiskOptions, HardDiskSource } from '#hard-disk';
export { MemorySource } from './sources/memory/memory-source.js';
export type { ManifestFields, ModInfo, ModManifest, ModReason } from './sources/mods/mod-types.js';
export type { StorageInfo } from './sources/storage/storage-source.js';
export { StorageSource } from './sources/storage/storage-source.js';
export type { DevServerOptions } from './sources/dev-server/dev-server-source.js';
export type { IndexedDbOptions } from './sources/indexed-db/indexed-db-source.js';
export { openDevServer, openIndexedDb } from './sources/web-sources.js';
export { HttpCache, type HttpCacheOptions } from './io/http/http-cache.js';
export type { HttpOptions } from './io/http/http-options.js';
export { type ObjectUrlOptions, type ObjectUrls, createObjectUrls } from './serving/object-urls.js';
export { type RequestHandlerOptions, createRequestHandler } from './serving/request-handler.js';
export {
  type ServeThroughWorkerOptions,
  type ServedSource,
  serveThroughWorker,
} from './serving/worker/serve-through-worker.js';
export type {
  CheckPatchesOptions,
  CompareOptions,
  Comparison,
  DiffResult,
  ExtractOptions,
  ExtractResult,
  LoadOptions,
  ModsOptions,
  ModsSource,
  OpenSourceOptions,
  OpenStorageOptions,
  PackOptions,
  PackOutput,
  PackResult,
  PluginList,
  PublicKeys,
  PullOptions,
  PullResult,
  SigningKeys,
  SourceInput,
  VerifyResult,
  WithCacheFolder,
};

function withBuiltIns<Options extends CommonOptions>(options: Options, more?: Plugin): Options {
  if (!Array.isArray(options.plugins ?? []))
    throw new VfsError('EINVAL', '"plugins" is a list, as in [plugin].');
  const builtIns: Plugin = {
    filters: [deflateType, aesType],
    formats: [jpakFormat, ...foreignFormats],
    ...more,
  };
  return { ...options, plugins: [...(options.plugins ?? []), builtIns] };
}

/** For the calls that may meet a configuration. The others leave the source types out of a page's bundle. */
function withAllBuiltIns<Options extends CommonOptions>(options: Options): Options {
  // A password in place of the options would otherwise give an archive that is not encrypted.
  if (typeof options !== 'object' || options === null || ArrayBuffer.isView(options)) {
    throw new VfsError('EINVAL', 'Options go in an object, as in { secret }.');
  }
  return withBuiltIns(options, {
    sources: [...sourceTypes, projectType(), ...webSourceTypes],
    importers: [qubicleImporter],
  });
}

/** For the calls that hash their inputs. What opens an input takes only an `HttpCache` as `cache`. */
function withCacheApart<Options extends CommonOptions>(given: WithCacheFolder<Options>): Options {
  const options = withAllBuiltIns(given as Options);
  return isLocation(given.cache) ? { ...options, cache: undefined, cacheFolder: given.cache } : options;
}

/** Describes the filters, source types, formats and importers that a call with these plugins knows, for help and forms. */
export function listPlugins(plugins: readonly Plugin[] = []): PluginList {
  return listOf(new PluginSet(withAllBuiltIns({ plugins }).plugins));
}

/**
 * Opens an archive of any format, told by its content. A path may go on inside an archive, as in
 * `mods.zip/maps/e1.wad`. A stream is taken over, and is closed with the source.
 */
export async function openStorage(
  from: StorageInput,
  options: OpenStorageOptions = {},
): Promise<StorageSource> {
  return openAnyStorage(from, withBuiltIns(options));
}

// What follows is loaded on first use, so that a game that only reads an archive never pays for it.

/** Builds a `Vfs` from a configuration XML at a path or URL. */
export async function loadVfs(location: string | URL, options: LoadOptions = {}): Promise<Vfs> {
  return (await import('./configuration/load-vfs.js')).loadVfs(location, withAllBuiltIns(options));
}

/** Opens a folder, an archive, a configuration XML or a project's files, whichever `from` turns out to be. */
export async function openSource(from: StorageInput, options: OpenSourceOptions = {}): Promise<FileSource> {
  return (await import('./packer/input/open-input.js')).openSource(from, withAllBuiltIns(options));
}

/** Mounts every archive and subfolder of a folder, or of several, as a layer of its own. */
export async function openMods(
  from: string | URL | readonly (string | URL)[],
  options: ModsOptions = {},
): Promise<ModsSource> {
  return (await import('./sources/mods/open-mods.js')).openMods(from, withBuiltIns(options));
}

/** Opens the inputs of a project file as one source, with the options to pack it with. */
export async function openProject(
  from: string | URL | Project,
  options: OpenProjectOptions = {},
): Promise<OpenProject> {
  return (await import('./packer/project/project.js')).openProject(from, withAllBuiltIns(options));
}

/** Fails with `ERR_VFS_CHANGED` unless every patch in a `Vfs` has its base below it. `loadVfs` does this itself. */
export async function checkPatches(vfs: FileSource, options: CheckPatchesOptions = {}): Promise<void> {
  return (await import('./sources/patches/check-patches.js')).checkPatches(vfs, options);
}

/** Writes what ships of `from` as one archive: all but private files, saves and mods. If it fails, what was at `to` stays as it was. */
export async function pack(
  from: SourceInput,
  to: PackOutput,
  options: WithCacheFolder<PackOptions> = {},
): Promise<PackResult> {
  return (await import('./packer/pack.js')).pack(from, to, withCacheApart<PackOptions>(options));
}

/** Writes the patch that, mounted over `older`, reads as `newer`. */
export async function diff(
  older: SourceInput,
  newer: SourceInput,
  to: PackOutput,
  options: WithCacheFolder<PackOptions> = {},
): Promise<DiffResult> {
  return (await import('./packer/diff.js')).diff(older, newer, to, withCacheApart<PackOptions>(options));
}

/** Says what `diff` would put in a patch, without writing one. */
export async function compare(
  older: SourceInput,
  newer: SourceInput,
  options: WithCacheFolder<CompareOptions> = {},
): Promise<Comparison> {
  return (await import('./packer/diff.js')).compare(older, newer, withCacheApart<CompareOptions>(options));
}

/** Writes the files of `from` into a folder, and never outside it. If it fails, the folder stays as it was. */
export async function extract(
  from: SourceInput,
  to: string | URL,
  options: ExtractOptions = {},
): Promise<ExtractResult> {
  return (await import('./packer/extract/extract.js')).extract(from, to, withAllBuiltIns(options));
}

/** Reads every file of every layer and reports all faults. It rejects only if `from` cannot be opened or listed. */
export async function verify(from: SourceInput, options: OpenSourceOptions = {}): Promise<VerifyResult> {
  return (await import('./packer/verify.js')).verify(from, withAllBuiltIns(options));
}

/**
 * Makes the archive at the path `to` read as the one at `from`, fetching only what it lacks. This installs, updates,
 * resumes and repairs. Whatever fails, the old archive or the new one is whole.
 */
export async function pull(
  from: string | URL,
  to: string | URL,
  options: PullOptions = {},
): Promise<PullResult> {
  return (await import('./packer/pull/pull.js')).pull(from, to, withAllBuiltIns(options));
}

/** Makes a pair of Ed25519 keys: one for `pack` and `diff` to sign with, and one for games to check with. */
export async function generateSigningKeys(): Promise<SigningKeys> {
  return (await import('./formats/jpak/signing/keys.js')).generateSigningKeys();
}
