import { checkOptions } from '../lib/check-options.js';
import { VfsError, quote } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { normalizePath, pathKey } from '../lib/paths/path.js';
import { StoredEntry, selectedAt } from '../lib/services/stored-entry.js';
import type { BatchOptions } from '../lib/source-values.js';
import type { ReadOptions } from '../lib/streams/virtual-stream.js';
import { mediaTypeOf } from './media-types.js';
import type { RequestHandlerOptions } from './request-handler.js';
import { decodePath, unlessInvalid } from './url-paths.js';

/** For `createObjectUrls`. */
export interface ObjectUrlOptions extends BatchOptions, Pick<RequestHandlerOptions, 'types'> {}

/** `blob:` URLs for some files. The members need no `this`, so they can be passed on as callbacks. */
export interface ObjectUrls {
  /** Throws `ENOENT` for a file that was not asked for. */
  get(path: string): string;
  /** For a loader's hook: takes a relative URL, with its escapes and query. Any other URL comes back as it is. */
  resolve(url: string): string;
  /** Frees the memory. The URLs stop working. */
  revoke(): void;
}

/**
 * Reads files, folders and globs, and gives each file an object URL. Engines load those without a Service Worker,
 * which a portal's frame may forbid. The URLs keep the bytes that the files had when they were read.
 */
export async function createObjectUrls(
  source: FileSource,
  paths: string | readonly string[],
  options: ObjectUrlOptions = {},
): Promise<ObjectUrls> {
  checkOptions(options, 'createObjectUrls');
  const { onProgress, types } = options;
  // By path, since a file that is asked for both plainly and through a defined path needs a URL under each.
  const entries = new Map([paths].flat().flatMap((path) => selectedAt(source, path, options)));
  const files = [...entries.keys()];
  const total = onProgress ? files.reduce((sum, path) => sum + (source.stat(path)?.size ?? 0), 0) : 0;
  let loaded = 0;
  const blobs = new Map<string, Blob>();
  const load = async (path: string, reading: ReadOptions): Promise<void> => {
    const bytes = await source.readFile(path, reading);
    onProgress?.({ loaded: (loaded += bytes.length), total, path });
    blobs.set(path, new Blob([bytes], { type: mediaTypeOf(path, types) }));
  };
  await StoredEntry.visitAll(files, (path) => entries.get(path)!, load, options);

  const exact = new Map(files.map((path) => [path, URL.createObjectURL(blobs.get(path)!)]));
  const folded = new Map([...exact].map(([path, url]) => [pathKey(path), url]));
  const find = (path: string): string | undefined =>
    unlessInvalid(() => exact.get(normalizePath(path)) ?? folded.get(pathKey(path)));
  return {
    get(path) {
      const url = find(path);
      if (url) return url;
      const message = `${quote(path)} has no object URL. Pass it, or its folder, to createObjectUrls.`;
      throw new VfsError('ENOENT', message, { path });
    },
    resolve: (url) =>
      /^(data|blob|https?):/i.test(url)
        ? url
        : (find(decodePath(url.replace(/[?#].*/s, ''))) ?? find(url) ?? url),
    revoke() {
      exact.forEach((url) => URL.revokeObjectURL(url));
      exact.clear();
      folded.clear();
    },
  };
}
