import { createHash } from 'node:crypto';
import { type FileSource, HardDiskSource, VfsError, printable } from '../../index.js';
import { type StoredEntry, fileAt } from '../../lib/services/stored-entry.js';

/** For `materialize`. */
export interface MaterializeOptions {
  /** The folder for copies. It is made when needed, and may be emptied whenever none of them is in use. */
  cache: string | URL;
  signal?: AbortSignal;
}

const CHUNK_SIZE = 2 ** 20;
/** 128 bits of the hash, since Windows limits the length of a path. */
const HASH_DIGITS = 32;

/** Inside Electron's asar, a file has a path that only Electron's own `fs` can open. */
const isInAsar = (path: string): boolean => 'electron' in process.versions && /\.asar[\\/]/i.test(path);

async function hashOf(
  file: StoredEntry,
  signal: AbortSignal | undefined,
  onChunk?: (chunk: Uint8Array) => Promise<void>,
): Promise<string> {
  const hash = createHash('sha256');
  const stream = file.open();
  try {
    for (let offset = 0; offset < stream.size; offset += CHUNK_SIZE) {
      const chunk = await stream.read(offset, CHUNK_SIZE, { signal, readsToEnd: true });
      hash.update(chunk);
      await onChunk?.(chunk);
    }
  } finally {
    await stream.close();
  }
  return hash.digest('hex');
}

/** The path of the cache's copy, which is written unless it is there and right. */
async function copyInto(
  cache: FileSource,
  file: StoredEntry,
  signal: AbortSignal | undefined,
): Promise<string> {
  const hash = (await file.recordedHash({ signal })) ?? (await hashOf(file, signal));
  // The name is kept, because what opens a library or a video goes by it.
  const path = `/${hash.slice(0, HASH_DIGITS)}/${file.name}`;
  const isRight = async (): Promise<boolean> =>
    cache.exists(path) && (await hashOf(fileAt(cache, path), signal)) === hash;
  if (!(await isRight())) {
    const output = cache.openWrite(path, { flag: cache.exists(path) ? 'w' : 'wx' });
    try {
      // A mod that records another file's hash must not get to take that file's place in the cache.
      if ((await hashOf(file, signal, (chunk) => output.write(chunk))) !== hash) {
        const message = `Cannot copy "${printable(file.path)}": it changed meanwhile, or its archive records a wrong hash.`;
        throw new VfsError('ERR_VFS_CHANGED', message, { path: file.path, source: file.holder.name });
      }
      await output.close();
    } catch (error) {
      await output.abort(error);
      // Another call or process has been faster, and its copy may be in use already.
      if ((error as VfsError)?.code !== 'EEXIST' || !(await isRight())) throw error;
    }
  }
  return fileAt(cache, path).realPath!;
}

/**
 * A path on disk that has the file's bytes, for code that cannot do without one. A loose file gives its own. Any other
 * is written once into `cache`, by content. Treat the file as read-only.
 */
export async function materialize(
  source: FileSource,
  path: string,
  options: MaterializeOptions,
): Promise<string> {
  options?.signal?.throwIfAborted();
  const file = fileAt(source, path);
  const { bytesPath } = file;
  if (bytesPath !== undefined && !isInAsar(bytesPath)) return bytesPath;
  if (!options?.cache) {
    const message = `"${printable(path)}" is not a loose file, so it needs a folder to be copied to, as in { cache: 'cache' }.`;
    throw new VfsError('EINVAL', message, { path, source: file.holder.name });
  }
  const cache = new HardDiskSource(options.cache, { writable: true });
  try {
    return await copyInto(cache, file, options.signal);
  } finally {
    await cache.close();
  }
}
