import { VfsError, quote } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { Gate } from '../lib/tasks/gate.js';
import { normalizePath, pathKey } from '../lib/paths/path.js';
import type { PreloadOptions } from '../lib/streams/virtual-stream.js';
import { mediaTypeOf } from './media-types.js';
import type { RequestHandlerOptions } from './request-handler.js';
import { decodePath, unlessInvalid } from './url-paths.js';

/** Wide, so that remote files share requests, yet a huge folder is not all in memory twice. */
const READS_AT_ONCE = 1024;

/** For `createObjectUrls`. */
export interface ObjectUrlOptions extends PreloadOptions, Pick<RequestHandlerOptions, 'types'> {}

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
 * Reads files, and all that is in folders, and gives each an object URL. Engines load those without a Service Worker,
 * which a portal's frame may forbid. The URLs keep the bytes that the files had when they were read.
 */
export async function createObjectUrls(
  source: FileSource,
  paths: string | readonly string[],
  { signal, onProgress, types }: ObjectUrlOptions = {},
): Promise<ObjectUrls> {
  const filesAt = (path: string): string[] =>
    source.stat(path)?.type === 'directory'
      ? source.getFiles(path, { recurse: true })
      : [normalizePath(path)];
  const files = [...new Set([paths].flat().flatMap(filesAt))];
  const total = files.reduce((sum, path) => sum + (source.stat(path)?.size ?? 0), 0);
  let loaded = 0;
  const gate = new Gate(READS_AT_ONCE);
  const load = async (path: string): Promise<Blob> => {
    const bytes = await source.readFile(path, { signal });
    onProgress?.({ loaded: (loaded += bytes.length), total, path });
    return new Blob([bytes], { type: mediaTypeOf(path, types) });
  };
  const blobs = await Promise.all(files.map((path) => gate.run(() => load(path))));

  const exact = new Map(files.map((path, index) => [path, URL.createObjectURL(blobs[index])]));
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
