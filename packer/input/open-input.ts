import { messageOf } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { isFileSource } from '../../lib/services/source-facts.js';
import type { StorageInput } from '../../lib/plugins/plugin.js';
import type { Secret } from '../../lib/secret.js';
import type { LoadOptions } from '../../configuration/load-vfs.js';
import type { UrlCache } from '../../sources/storage/url-cache.js';
import type { OpenStorageOptions } from '../../sources/storage/open-storage.js';
import { withEmptyBrowserStorage } from './browser-storage.js';
import { openUnlessProject } from './open-unless-project.js';

/** What the packer's calls read: an open source, or a folder, an archive, a configuration or a project to open. */
export type SourceInput = FileSource | StorageInput;

/** For `openSource`. In a configuration, `secret` serves every `Secret` that has no value of its own. */
export interface OpenSourceOptions extends OpenStorageOptions, LoadOptions {
  /** For a project: globs that the caller will leave out of an archive. Those files are kept out of atlases and the like. */
  exclude?: string | readonly string[];
}

/** For calls that both read an input and write an archive. */
export interface InputOptions extends Omit<OpenSourceOptions, 'name'> {
  /** Opens an encrypted input. Default: `secret`. */
  inputSecret?: Secret;
  /** @internal `cache`, if it names a folder. */
  cacheFolder?: string | URL | undefined;
}

/** The options, but `cache` may also name a folder. */
export type WithCacheFolder<Options> = Omit<Options, 'cache'> & {
  /**
   * A folder keeps the hashes of files on disk, so that `update`, `diff` and `compare` read only what has changed.
   * An `HttpCache` keeps what is fetched of inputs at URLs.
   */
  cache?: string | URL | UrlCache;
};

/** Opens a folder, an archive, a configuration or the files of a project. */
export async function openSource(from: StorageInput, options: OpenSourceOptions): Promise<FileSource> {
  const source = await openUnlessProject(from, options);
  if (source) return source;
  const { openProject } = await import('../project/project.js');
  return (await openProject(from as string | URL, options)).source;
}

/** Runs `use` on the input as a source, and closes it afterwards unless the caller opened it. */
export async function withInput<T>(
  from: SourceInput,
  options: InputOptions,
  use: (source: FileSource) => Promise<T>,
): Promise<T> {
  if (isFileSource(from)) return use(from);
  const secret = options.inputSecret ?? options.secret;
  const source = await openSource(from, {
    ...options,
    plugins: withEmptyBrowserStorage(options.plugins),
    secret,
    name: undefined,
    onProgress: undefined,
  });
  try {
    return await use(source);
  } finally {
    // The job is done or has its own failure by now.
    await source.close().catch((cause) =>
      options.onWarning?.({
        message: `An input cannot be closed: ${messageOf(cause)}`,
        source: source.name,
        cause,
      }),
    );
  }
}
